#include "shop/constraints/picker.hpp"

#include "shop/evidence.hpp"

namespace tine::shop {

Json Picks::cards(const std::vector<Item>& shown) const {
  Json array = to_json(shown);
  for (Json& card : array) {
    const std::string id = card["id"];
    card["reason"] = reasons.at(id);
    if (scores.contains(id)) card["score"] = scores.at(id);
  }
  return array;
}

Picks pick(const TurnView& turn, const std::vector<Item>& items, const Lexicon& lexicon) {
  const Voice say(turn.request);

  const std::optional<Basket> basket = items.empty() ? std::nullopt : Basket::of(turn, lexicon);
  const Screen open(*turn.state, *turn.memory, turn.request, false, lexicon);
  const Screen named(*turn.state, *turn.memory, turn.request, true, lexicon);
  Picks picks;
  for (const Item& item : items) {
    const Fork* finder =
        first_that(turn.forks, [&](const Fork& fork) { return has_kept(fork, item); });
    // An item from an earlier turn was already shown, so memory does not take it back.
    const bool is_open = finder != nullptr && text_member(*finder->demand, "target_name").empty();
    Judgement judgement = (is_open ? open : named).judge(item);
    if (!judgement.rejected_because.empty()) {
      picks.removed[item.id] = judgement.rejected_because;
      continue;
    }
    picks.items.push_back(item);
    picks.reasons[item.id] = say("matches the search");
    const char* verdict =
        !basket || basket->affords(item) ? "within budget" : "over budget together with the rest";
    if (judgement.is_within_budget)
      judgement.reasons.insert(judgement.reasons.begin(), say(verdict));
    if (judgement.reasons.empty()) continue;
    picks.reasons[item.id] = joined(judgement.reasons, say("; "));
    picks.scores[item.id] = judgement.score;
  }
  return picks;
}

Json item_picker(const Lexicon& lexicon, const TurnView& turn) {
  Picks picks = pick(turn, items_of(turn.forks), lexicon);
  stable_sort(picks.items, std::greater(),
              [&](const Item& item) { return score_of(picks.scores, item); });
  Json result;
  const bool is_compared = turn.steps.contains(std::string(compare_tool));
  if (!is_compared) result["picks"] = picks.cards(picks.items);
  for (const std::string& id : mapped(picks.items, &Item::id)) {
    if (is_compared && picks.scores.contains(id))
      result["picks"].push_back(
          {{"id", id}, {"reason", picks.reasons[id]}, {"score", picks.scores[id]}});
  }
  if (!picks.removed.empty()) result["removed"] = picks.removed;
  if (const auto basket = Basket::of(turn, lexicon)) result["basket"] = basket->to_json();
  return result;
}

}  // namespace tine::shop
