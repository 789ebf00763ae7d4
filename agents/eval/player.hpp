#pragma once

#include <memory>
#include <mutex>

#include "agents/eval/cases.hpp"
#include "tine/providers.hpp"

namespace tine::eval {

/// Stands in for a model, with the replies that a case keeps.
class Player {
 public:
  /// It must not outlive this.
  std::shared_ptr<const Provider> provider();

  void begin(const CaseTurn& turn);

 private:
  Message reply(const History& history);

  std::mutex mutex_;
  std::vector<KeptReply> left_;
};

}  // namespace tine::eval
