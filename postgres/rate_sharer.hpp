#pragma once

#include <thread>

#include "postgres/database.hpp"

namespace tine::postgres {

/// Counts this process among those that use `provider`, for as long as it lives.
class RateSharer {
 public:
  /// Calls `on_count` now, and then on its own thread a few times in each lease.
  RateSharer(std::shared_ptr<Database> database, std::string provider,
             std::function<void(int members)> on_count);
  RateSharer(const RateSharer&) = delete;
  RateSharer& operator=(const RateSharer&) = delete;
  ~RateSharer();

 private:
  void count() const;

  std::shared_ptr<Database> database_;
  std::string provider_;
  std::function<void(int)> on_count_;
  std::int64_t id_ = random_token();
  std::jthread thread_;
};

}  // namespace tine::postgres
