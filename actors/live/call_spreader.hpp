#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "actors/live/services.hpp"

namespace tine::live {

/// Shares a busy loop's model calls with the others. Those then write the requests and read the
/// replies, while the turn's machines and its trace stay at home. Any loop may use it.
class CallSpreader {
 public:
  /// It is asked for the loops once, when the first of them gets busy.
  explicit CallSpreader(std::function<std::vector<const Services*>()> find_loops)
      : find_loops_(std::move(find_loops)) {}

  /// As `ModelClient::call`: the callbacks run on the loop of `home`.
  std::unique_ptr<Pending> call(const Services& home, ModelCall call);

 private:
  /// Null if the call stays at home.
  const Services* idler_loop(const Services& home, const ModelCall& call);

  std::function<std::vector<const Services*>()> find_loops_;
  std::once_flag found_;
  std::vector<const Services*> loops_;
};

}  // namespace tine::live
