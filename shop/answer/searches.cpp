#include "shop/answer/searches.hpp"

#include <algorithm>

#include "protocols/blueprint.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "shop/catalog/product_name.hpp"
#include "shop/coverage.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

std::optional<Fork> own_searches(const TurnView& turn) {
  std::optional<Json> last_result;
  Json arguments;
  bool has_failed = false;
  // These searches may be for different things, so one that succeeds makes up for no other.
  Json unsearched = Json::object();
  for (const Message* message : turn.history.messages(turn.turn_start)) {
    for (const ToolCall& call : message->calls) {
      if (call.name == search_tool) arguments = parse_json(call.arguments).value_or(nullptr);
    }
    const Json& result = *data_of(*message);
    if (message->tool != search_tool || member(member(result, "error"), "code") == "refused")
      continue;
    if (result.contains(unsearched_key)) unsearched.update(member(result, unsearched_key));
    if (message->is_error || !reached_a_shop(result)) {
      has_failed = true;
    } else {
      last_result = result;
    }
  }
  if (!last_result && !has_failed) return std::nullopt;
  Fork fork{.demand = Value(std::move(arguments))};
  if (last_result) {
    if (!unsearched.empty()) (*last_result)[unsearched_key] = unsearched;
    fork.finding = {found_this_turn(turn).empty() ? ForkStatus::not_found : ForkStatus::found,
                    Value(std::move(*last_result))};
  } else {
    fork.finding = {.status = ForkStatus::failed,
                    .error = unsearched.empty() ? Error{ErrorCode::tool_failed, "the search failed"}
                                                : unsearched_error(unsearched)};
  }
  return fork;
}

/// The index of the first fork of the last round, or past them all if an own search found something
/// later.
int last_round_start(const TurnView& turn) {
  int start = 0;
  for (const Message* message : turn.history.messages(turn.turn_start)) {
    const Json& forks = member(*data_of(*message), "forks");
    if (message->tool == dispatch_tool && !forks.empty()) start = forks.front().value("index", 0);
    if (message->tool == search_tool && !items_in(*message).empty())
      start = static_cast<int>(turn.forks.size());
  }
  return start;
}

}  // namespace

std::vector<Fork> searches_of(const TurnView& turn) {
  if (turn.forks.empty()) {
    const std::optional<Fork> own = own_searches(turn);
    return own ? std::vector{*own} : std::vector<Fork>();
  }
  std::vector<Fork> forks = turn.forks;
  const int start = last_round_start(turn);
  if (start == 0) return forks;
  const Profile asked(users_words(turn.history));
  std::erase_if(forks, [&](const Fork& fork) {
    if (fork.index >= start || fork.finding.status != ForkStatus::not_found) return false;
    const ProductName name(text_member(*fork.demand, "target_name"));
    const std::vector<Term>& keys = name.codes.empty() ? name.words : name.codes;
    return keys.empty() ||
           !std::ranges::all_of(keys, [&](const Term& key) { return asked.mentions(key); });
  });
  return forks;
}

TurnStatus status_of_answer(const TurnView& turn, const std::vector<Fork>& searches,
                            bool has_cards) {
  const bool has_items = has_cards || !found_this_turn(turn).empty();
  const auto has_failed = [](const Fork& fork) { return fork.finding.error.has_value(); };
  if (!has_items && !searches.empty() && std::ranges::all_of(searches, has_failed))
    return TurnStatus::failed;
  if (first_error(searches) || misses_a_shop(searches)) return TurnStatus::partial;
  return has_items || searches.empty() ? TurnStatus::answered : TurnStatus::not_found;
}

}  // namespace tine::shop
