#include "agents/eval/player.hpp"

#include <algorithm>

#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"

namespace tine::eval {

std::shared_ptr<const Provider> Player::provider() {
  return scripted_provider([this](const History& history) { return reply(history); },
                           "kept replies");
}

void Player::begin(const CaseTurn& turn) {
  const std::scoped_lock lock(mutex_);
  left_ = turn.replies;
}

Message Player::reply(const History& history) {
  const Json& demand = *fact_in(*history.messages(last_request_at(history)).front(), demand_tag);
  const auto is_for_it = [&](const KeptReply& kept) {
    const auto members = kept.demand.items();
    return kept.demand.is_null() == demand.is_null() &&
           std::all_of(members.begin(), members.end(),
                       [&](const auto& one) { return member(demand, one.key()) == one.value(); });
  };
  const std::scoped_lock lock(mutex_);
  const auto next = std::ranges::find_if(left_, is_for_it);
  if (next == left_.end())
    throw Exception(ErrorCode::bad_reply, "the case keeps no further reply for this agent");
  Message message = std::move(next->message);
  left_.erase(next);
  return message;
}

}  // namespace tine::eval
