#pragma once

#include <functional>
#include <optional>

#include "tine/error.hpp"
#include "tine/journal.hpp"

namespace tine::trace {

/// A journal on another machine, held by a lease that may be lost. An event loop cannot wait for
/// the network, so `append` only gathers bytes.
class SharedJournal : public Journal {
 public:
  using Stored = std::function<void(std::optional<Error>)>;

  /// Calls `on_stored`, from any thread, once all that was appended is on disk. With `releases`,
  /// the lease ends in the same write.
  virtual void store(bool releases, Stored on_stored) = 0;

  /// Throws `storage` if the session has another owner by now.
  virtual void confirm_lease() = 0;
};

}  // namespace tine::trace
