#include "shop/answer/summary.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

/// One fork that stands for them all, or none.
std::vector<Fork> own_searches(const TurnView& turn) {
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
    const bool fails = message->is_error || !reached_a_shop(result);
    has_failed = has_failed || fails;
    if (!fails) last_result = result;
  }
  if (!last_result && !has_failed) return {};
  const Error error = unsearched.empty() ? Error{ErrorCode::tool_failed, "the search failed"}
                                         : unsearched_error(unsearched);
  Finding finding{.status = ForkStatus::failed, .error = error};
  if (last_result && !unsearched.empty()) (*last_result)[unsearched_key] = unsearched;
  const auto status = found_this_turn(turn).empty() ? ForkStatus::not_found : ForkStatus::found;
  if (last_result) finding = {status, Value(std::move(*last_result))};
  return {{.demand = Value(std::move(arguments)), .finding = finding}};
}

bool has_several_rounds(const TurnView& turn) {
  const auto is_search = [](const Message* message) {
    return !message->is_error &&
           (message->tool == search_tool || data_of(*message)->contains("forks"));
  };
  return std::ranges::count_if(turn.history.messages(turn.turn_start), is_search) > 1;
}

/// What tells a demand's product: its model, or else its kind or its words.
std::vector<Term> keys_of(const Json& demand, const Lexicon& lexicon) {
  if (auto name = Profile(text_member(demand, "target_name"), lexicon).naming_terms();
      !name.empty())
    return name;
  const std::string category = text_member(demand, "expected_category");
  const std::vector<Term> terms =
      Reading(category.empty() ? text_member(demand, "query") : category, lexicon).terms;
  const Term* head = head_noun(terms);
  return head == nullptr ? terms : std::vector{*head};
}

}  // namespace

std::vector<Fork> searches_of(const TurnView& turn, const Lexicon& lexicon) {
  if (turn.forks.empty()) return own_searches(turn);
  std::vector<Fork> forks = turn.forks;
  if (!has_several_rounds(turn)) return forks;
  const std::vector<Item> items = found_this_turn(turn);
  if (items.empty()) return forks;
  const Profile asked(users_words(turn.history), lexicon);
  const auto found = mapped(items, [&](const Item& item) { return Profile(item, lexicon); });
  std::erase_if(forks, [&](const Fork& fork) {
    if (fork.finding.status != ForkStatus::not_found || misses_a_shop({&fork, 1})) return false;
    const std::vector<Term> keys = keys_of(*fork.demand, lexicon);
    const auto has_it = [&](const Profile& text) {
      return all_of(keys, [&](const Term& key) { return text.mentions(key); });
    };
    return !has_it(asked) || any_of(found, has_it);
  });
  return forks;
}

TurnStatus status_of_answer(const TurnView& turn, const std::vector<Fork>& searches,
                            bool has_cards) {
  const bool has_items = has_cards || !found_this_turn(turn).empty();
  const auto has_failed = [](const Fork& fork) { return fork.finding.error.has_value(); };
  if (!has_items && !searches.empty() && all_of(searches, has_failed)) return TurnStatus::failed;
  if (any_of(searches, has_failed) || misses_a_shop(searches)) return TurnStatus::partial;
  return has_items || searches.empty() ? TurnStatus::answered : TurnStatus::not_found;
}

}  // namespace tine::shop
