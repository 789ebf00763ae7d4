#pragma once

#include <memory>
#include <string>
#include <unordered_map>

namespace tine::server {

/// Bounds the large buffers that connections hold, in all and for each user. For one thread.
class ByteBudget {
 public:
  /// The bytes count for as long as it lives, which must not be longer than the budget.
  using Share = std::shared_ptr<const void>;

  explicit ByteBudget(std::size_t bytes) : most_(bytes) {}

  /// Null if there is no room. Small buffers are bounded by the number of connections alone.
  Share take(const std::string& user, std::size_t bytes);

 private:
  std::size_t most_;
  std::size_t taken_ = 0;
  std::unordered_map<std::string, std::size_t> by_user_;
};

}  // namespace tine::server
