#pragma once

#include <mutex>

#include "agents/eval/player.hpp"
#include "tine/runtime.hpp"

namespace tine::eval {

struct Score {
  struct Count {
    int met = 0;
    int of = 0;
  };

  bool passed() const { return is_honest && is_complete && constraints.met == constraints.of; }
  /// The share of the checks that were met; 0 unless it is honest and complete.
  double value() const;
  /// Worse if it breaks anything but quality that `earlier` kept, whatever else it mends.
  std::strong_ordering compared_with(const Score& earlier) const;

  bool is_honest = true;
  bool is_complete = true;  ///< No turn failed.
  Count constraints, quality;
  Usage usage;
  std::vector<std::string> failures;
  std::set<std::string> broken;  ///< The places of all failures but those of quality.
  std::string trace;
};

/// Runs cases against one version of an application, each in a session of its own.
class Examiner {
 public:
  /// With no provider in `options`, the cases' own replies are played.
  Examiner(Application application, RuntimeOptions options);

  /// `on_start` is given each turn, so that it can be cancelled.
  Score run(const Case& one, const std::function<void(const Turn&)>& on_start);

 private:
  Application watched(Application application);
  RuntimeOptions with_provider(RuntimeOptions options);
  void note_lie(const std::string& lie);

  std::mutex mutex_;
  /// What code kept from the user in this turn. It counts against the prompt all the same.
  std::vector<std::string> lies_;
  Player player_;
  Runtime runtime_;
};

}  // namespace tine::eval
