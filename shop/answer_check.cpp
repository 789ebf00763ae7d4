#include "shop/answer_check.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "protocols/blueprint.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/text.hpp"
#include "shop/allowed_amounts.hpp"
#include "shop/amounts.hpp"
#include "shop/catalog/grouping.hpp"
#include "shop/constraints/picker.hpp"
#include "shop/coverage.hpp"
#include "shop/evidence.hpp"
#include "shop/footnotes.hpp"
#include "shop/pattern.hpp"
#include "shop/summary.hpp"

namespace tine::shop {
namespace {

[[noreturn]] void reject(const std::string& why) {
  throw Exception(ErrorCode::rejected, "the model's answer was withheld: " + why);
}

/// A bare figure such as 4.75 or "for 14" may be a rating or part of a title.
bool describes_an_item(std::string_view figure, const ItemList& known) {
  return std::ranges::any_of(known.items(), [&](const Item& item) {
    return fmt::format(" {} {} ", item.title, item.rating.value_or(0))
               .find(fmt::format(" {} ", figure)) != std::string::npos;
  });
}

void check_amounts(const TurnView& turn, const ItemList& known, const std::vector<Item>& cards) {
  // A title that is quoted whole may hold an amount, as a gift card's does.
  std::string text = to_plain_width(turn.draft->text);
  for (const Item& item : known.items()) {
    const std::string title = to_plain_width(item.title);
    if (text.find(title) != std::string::npos && !find_amounts(title).empty()) {
      text = replace_all(text, title, " ");
    }
  }
  const std::vector<Amount> amounts = find_amounts(text);
  if (amounts.empty()) return;
  const AllowedAmounts allowed(turn, known, cards);
  for (const Amount& amount : amounts) {
    const std::string_view figure =
        std::string_view(text).substr(amount.begin, amount.end - amount.begin);
    if (allowed.holds(amount) || (amount.mark.empty() && describes_an_item(figure, known))) {
      continue;
    }
    reject("it names an amount that no tool returned");
  }
}

/// Looks for `platform:id` of a platform that the catalogue or the session holds, or that the draft
/// lists.
void check_ids_in_text(const TurnView& turn, const ItemList& known) {
  static const Pattern id_like(R"(([a-z][a-z0-9_.-]*):[a-z0-9](?:[a-z0-9_#-]*)(?![.,]?\d))");
  const Draft& draft = *turn.draft;
  const Json& platforms = *fact_in(*turn.history.messages(turn.turn_start).at(0), platforms_tag);
  const Json& listed = member(*draft.arguments, "item_ids");
  for (const Match& match : id_like.find_all(draft.text)) {
    const std::string& id = match.groups[0];
    const bool is_an_id = std::ranges::count(known.items(), match.groups[1], &Item::platform) > 0 ||
                          std::count(platforms.begin(), platforms.end(), match.groups[1]) > 0 ||
                          std::count(listed.begin(), listed.end(), id) > 0;
    const auto starts_with_it = [&](const Item& item) {
      return item.id.starts_with(id) &&
             draft.text.compare(match.begin, item.id.size(), item.id) == 0;
    };
    if (is_an_id && std::ranges::none_of(known.items(), starts_with_it)) {
      reject("it names an item that no search returned");
    }
  }
}

std::vector<Item> fill_cards(const TurnView& turn, const ItemList& known) {
  const Draft& draft = *turn.draft;
  if (draft.tool.empty()) return flatten(found_this_turn(turn));
  if (draft.tool != summary_tool) return {};
  const Json& ids = member(*draft.arguments, "item_ids");
  ItemList cards;
  for (const std::string id : ids) {
    if (const Item* item = known.find(id)) cards.add({*item});
  }
  if (cards.items().empty() && !ids.empty()) reject("no search returned any of its items");
  return cards.items();
}

/// The turn's forks; or, if the main agent searched for itself, one that stands for that.
std::vector<Fork> searches_of(const TurnView& turn) {
  if (!turn.forks.empty()) return turn.forks;
  std::optional<Json> last_result;
  bool has_failed = false;
  // These searches may be for different things, so one that succeeds makes up for no other.
  Json unsearched = Json::object();
  for (const Message* message : turn.history.messages(turn.turn_start)) {
    if (message->tool != search_tool) continue;
    const Json& result = *data_of(*message);
    if (result.contains(unsearched_key)) unsearched.update(member(result, unsearched_key));
    if (message->is_error || !reached_a_shop(result)) {
      has_failed = true;
    } else {
      last_result = result;
    }
  }
  if (!last_result && !has_failed) return {};
  Finding finding;
  if (last_result) {
    if (!unsearched.empty()) (*last_result)[unsearched_key] = unsearched;
    finding = {found_this_turn(turn).empty() ? ForkStatus::not_found : ForkStatus::found,
               Value(std::move(*last_result))};
  } else {
    finding = {.status = ForkStatus::failed,
               .error = unsearched.empty() ? Error{ErrorCode::tool_failed, "the search failed"}
                                           : unsearched_error(unsearched)};
  }
  return {{.demand = Value(Json{{"task", turn.request}}), .finding = finding}};
}

/// For a rejected reply that searched for nothing: the earlier items that it spoke of, or else the
/// last cards.
Answer withheld(const TurnView& turn, Language language) {
  const ItemList known = known_items(turn);
  ItemList meant;
  for (const Json& id : member(*turn.draft->arguments, "item_ids")) {
    if (const Item* item = id.is_string() ? known.find(id) : nullptr) meant.add({*item});
  }
  if (meant.items().empty()) meant.add(items_from_json(*turn.shown_items));
  const Picks picks = pick(turn, meant.items());
  const Summary summary = plain_summary({}, group_offers(picks.items), picks.scores, language);
  const std::string apology = language == Language::chinese
                                  ? "我无法用商品数据证实刚才的回答。"
                                  : "I could not back my answer with the shops' data.";
  return {TurnStatus::partial, std::string(trim(apology + '\n' + summary.text)),
          Value(picks.cards(summary.items))};
}

}  // namespace

Answer check_answer(const TurnView& turn) {
  const bool asks = turn.draft->tool == ask_tool;
  const std::vector<Fork> searches = searches_of(turn);
  if (!asks && !searches.empty() && found_this_turn(turn).empty()) {
    reject("nothing was found");
  }
  if (trim(turn.draft->text).empty()) reject("it has no text");
  const ItemList known = known_items(turn);
  const std::vector<Item> cards = fill_cards(turn, known);
  const Picks picks = pick(turn, cards);
  if (!picks.removed.empty()) reject("it shows an item that the user has ruled out");
  check_ids_in_text(turn, known);
  check_amounts(turn, known, cards);

  std::string text(trim(turn.draft->text));
  for (const std::string& line : shortfalls(searches, language_of(turn.request))) {
    if (text.find(line) == std::string::npos) text += '\n' + line;
  }
  const bool incomplete = first_error(turn.forks) || misses_a_shop(searches);
  return with_footnotes(
      {incomplete ? TurnStatus::partial : TurnStatus::answered, text, Value(picks.cards(cards))},
      turn);
}

std::optional<Answer> fallback_answer(const TurnView& turn) {
  const Language language = language_of(turn.request);
  std::vector<Fork> forks = searches_of(turn);
  const Picks picks = pick(turn, flatten(found_this_turn(turn)));
  for (Fork& fork : forks) {
    const auto is_removed = [&](const Item& item) { return picks.removed.contains(item.id); };
    const std::vector<Item> found = items_from_json(*fork.finding.data);
    if (found.empty() || !std::ranges::all_of(found, is_removed)) continue;
    Json result{{"rejected", {{picks.removed.at(found.front().id), 1}}}};
    if (misses_a_shop({&fork, 1}))
      result[unsearched_key] = member(*fork.finding.result, unsearched_key);
    fork.finding = {ForkStatus::not_found, Value(std::move(result))};
  }
  std::vector<Group> groups = group_offers(picks.items);
  if (forks.empty() && groups.empty()) {
    const bool was_rejected = turn.draft && !trim(turn.draft->text).empty();
    return was_rejected ? std::optional(with_footnotes(withheld(turn, language), turn))
                        : std::nullopt;
  }

  TurnStatus status = status_of(forks);
  if (status == TurnStatus::not_found && !groups.empty()) status = TurnStatus::answered;
  if (misses_a_shop(forks)) status = TurnStatus::partial;
  const auto has_failed = [](const Fork& fork) { return fork.finding.error.has_value(); };
  if (groups.empty() && std::ranges::all_of(forks, has_failed)) status = TurnStatus::failed;
  const Summary summary = plain_summary(forks, std::move(groups), picks.scores, language);
  if (summary.text.empty()) return std::nullopt;
  return with_footnotes({status, summary.text, Value(picks.cards(summary.items))}, turn);
}

}  // namespace tine::shop
