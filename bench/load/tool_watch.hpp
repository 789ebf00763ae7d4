#pragma once

#include <memory>

#include "bench/load/tally.hpp"
#include "tine/application.hpp"

namespace tine::load {

/// Times the calls of an application's tools, and counts their failures.
class ToolWatch {
 public:
  ToolWatch();

  /// The same application, with tools that report here. They may outlive this object.
  Application watched(Application application) const;
  /// What has ended since the last time.
  ToolTallies take() const;

 private:
  struct Book;
  std::shared_ptr<Book> book_;
};

}  // namespace tine::load
