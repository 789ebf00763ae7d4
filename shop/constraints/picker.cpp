#include "shop/constraints/picker.hpp"

#include <algorithm>

#include "shop/constraints/basket.hpp"
#include "shop/evidence.hpp"
#include "tine/json_text.hpp"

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
  const Language language = language_of(turn.request);

  const std::optional<Basket> basket = items.empty() ? std::nullopt : Basket::of(turn, lexicon);
  const Screen open(*turn.state, *turn.memory, {turn.request, false}, lexicon);
  const Screen named(*turn.state, *turn.memory, {turn.request, true}, lexicon);
  Picks picks;
  for (const Item& item : items) {
    const auto finder =
        std::ranges::find_if(turn.forks, [&](const Fork& fork) { return has_kept(fork, item); });
    // An item from an earlier turn was already shown, so memory does not take it back.
    const bool is_open =
        finder != turn.forks.end() && text_member(*finder->demand, "target_name").empty();
    Judgement judgement = (is_open ? open : named).judge(item);
    if (!judgement.rejected_because.empty()) {
      picks.removed[item.id] = judgement.rejected_because;
      continue;
    }
    picks.items.push_back(item);
    picks.reasons[item.id] = Phrase{"matches the search", "符合搜索条件"}(language);
    if (judgement.is_within_budget) {
      const Phrase verdict =
          !basket || basket->affords(item)
              ? Phrase{"within budget", "在预算内"}
              : Phrase{"over budget together with the rest", "与其他商品合计超出预算"};
      judgement.reasons.insert(judgement.reasons.begin(), verdict(language));
    }
    if (judgement.reasons.empty()) continue;
    picks.reasons[item.id] = joined(judgement.reasons, Phrase{"; ", "；"}(language));
    picks.scores[item.id] = judgement.score;
  }
  return picks;
}

Json item_picker(const Lexicon& lexicon, const TurnView& turn) {
  Picks picks = pick(turn, items_of(turn.forks), lexicon);
  std::ranges::stable_sort(picks.items, std::greater(),
                           [&](const Item& item) { return score_of(picks.scores, item); });
  Json result;
  if (!turn.steps.contains(std::string(compare_tool))) {
    result["picks"] = picks.cards(picks.items);
  } else {
    for (const Item& item : picks.items) {
      if (!picks.scores.contains(item.id)) continue;
      result["picks"].push_back({{"id", item.id},
                                 {"reason", picks.reasons.at(item.id)},
                                 {"score", picks.scores.at(item.id)}});
    }
  }
  if (!picks.removed.empty()) result["removed"] = picks.removed;
  if (const auto basket = Basket::of(turn, lexicon)) result["basket"] = basket->to_json();
  return result;
}

}  // namespace tine::shop
