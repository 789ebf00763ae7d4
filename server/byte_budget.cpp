#include "server/byte_budget.hpp"

namespace tine::server {

ByteBudget::Share ByteBudget::take(const std::string& user, std::size_t bytes) {
  constexpr std::size_t free_bytes = 32UL * 1024;
  if (bytes <= free_bytes) return {Share(), this};
  const auto own = by_user_.find(user);
  // The first one always fits, or else it could never be sent.
  const bool is_over_share = own != by_user_.end() && own->second + bytes > most_ / 2;
  if (is_over_share || (taken_ > 0 && taken_ + bytes > most_)) return nullptr;
  taken_ += bytes;
  by_user_[user] += bytes;
  return {this, [this, user, bytes](const void*) {
            taken_ -= bytes;
            by_user_[user] -= bytes;
            if (by_user_[user] == 0) by_user_.erase(user);
          }};
}

}  // namespace tine::server
