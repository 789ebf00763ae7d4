#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "protocols/provider.hpp"

namespace tine::live {

/// Rule 1: every request of a runtime starts with the same bytes. Any thread may use it.
class PrefixGuard {
 public:
  std::optional<Error> check(std::string_view prefix, bool is_executors = false);

 private:
  std::array<std::once_flag, 2> seen_;  ///< For each of the two models.
  std::array<std::string, 2> first_;
};

/// Rule 2: a request extends the last one of its conversation.
std::optional<Error> check_growth(const History& last, const History& request);

}  // namespace tine::live
