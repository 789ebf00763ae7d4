#include "shop/constraints/picker.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "shop/constraints/basket.hpp"
#include "shop/evidence.hpp"
#include "tine/json_text.hpp"

namespace tine::shop {
namespace {

/// The screen under which each item of this turn was found.
class Screens {
 public:
  // An item from an earlier turn was already shown, so memory does not take it back.
  Screens(const TurnView& turn, const Lexicon& lexicon)
      : turn_(turn),
        lexicon_(lexicon),
        earlier_(*turn.state, *turn.memory, {turn.request, true}, lexicon) {}

  const Screen& of(const std::string& id) {
    for (const Fork& fork : turn_.forks) {
      const Json& ids = member(*fork.finding.result, "item_ids");
      if (std::find(ids.begin(), ids.end(), id) == ids.end()) continue;
      const Screen::Occasion occasion{turn_.request,
                                      !text_member(*fork.demand, "target_name").empty()};
      return by_fork_.try_emplace(fork.index, *turn_.state, *turn_.memory, occasion, lexicon_)
          .first->second;
    }
    return earlier_;
  }

 private:
  const TurnView& turn_;
  const Lexicon& lexicon_;
  Screen earlier_;
  std::map<int, Screen> by_fork_;
};

}  // namespace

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
  const bool chinese = language == Language::chinese;
  const std::optional<Basket> basket = items.empty() ? std::nullopt : Basket::of(turn, lexicon);
  Screens screens(turn, lexicon);
  Picks picks;
  for (const Item& item : items) {
    Judgement judgement = screens.of(item.id).judge(item);
    if (!judgement.rejected_because.empty()) {
      picks.removed[item.id] = judgement.rejected_because;
      continue;
    }
    picks.items.push_back(item);
    picks.reasons[item.id] = chinese ? "符合搜索条件" : "matches the search";
    if (judgement.is_within_budget) {
      const Phrase verdict =
          !basket || basket->affords(item)
              ? Phrase{"within budget", "在预算内"}
              : Phrase{"over budget together with the rest", "与其他商品合计超出预算"};
      judgement.reasons.insert(judgement.reasons.begin(), verdict(language));
    }
    if (judgement.reasons.empty()) continue;
    picks.reasons[item.id] = fmt::format("{}", fmt::join(judgement.reasons, chinese ? "；" : "; "));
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
