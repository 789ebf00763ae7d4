#pragma once

#include <chrono>
#include <mutex>
#include <set>
#include <string>

namespace tine::llm {

/// What failures have taught about one model, so that no loop has to learn it again. Any thread may
/// use it.
class Lessons {
 public:
  using Clock = std::chrono::steady_clock;

  /// The number of the model that takes its calls for now; 0 if that is itself.
  std::size_t fallback(Clock::time_point now) const {
    const std::scoped_lock lock(mutex_);
    return now < fallback_until_ ? fallback_ : 0;
  }

  void fall_back(std::size_t model, Clock::time_point until) {
    const std::scoped_lock lock(mutex_);
    fallback_ = model;
    fallback_until_ = until;
  }

  bool refuses(const std::string& constraint) const {
    const std::scoped_lock lock(mutex_);
    return refused_constraints_.contains(constraint);
  }

  void note_refusal(const std::string& constraint) {
    const std::scoped_lock lock(mutex_);
    refused_constraints_.insert(constraint);
  }

 private:
  mutable std::mutex mutex_;
  std::size_t fallback_ = 0;
  Clock::time_point fallback_until_;
  std::set<std::string> refused_constraints_;
};

}  // namespace tine::llm
