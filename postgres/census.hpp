#pragma once

#include <thread>

#include "postgres/database.hpp"

namespace tine::postgres {

/// Counts this process among those that use `provider`, for as long as it lives.
class Census {
 public:
  /// Calls `on_count` now, and then on its own thread a few times in each lease.
  Census(std::shared_ptr<Database> database, std::string provider,
         std::function<void(int members)> on_count);
  Census(const Census&) = delete;
  Census& operator=(const Census&) = delete;
  ~Census();

 private:
  void count() const;

  std::shared_ptr<Database> database_;
  std::string provider_;
  std::function<void(int)> on_count_;
  std::int64_t id_ = random_token();
  std::jthread thread_;
};

}  // namespace tine::postgres
