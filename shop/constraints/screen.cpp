#include "shop/constraints/screen.hpp"

#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

// What is said now outweighs what is remembered.
constexpr int hard_points = 40;
constexpr int soft_points = 20;
constexpr int remembered_points = 10;

bool is_in_scope(const Item& item, const Texts& scope, const Lexicon& lexicon) {
  const auto is_one = [&](const std::string& name) {
    const Kind* kind = kind_named(name, lexicon);
    return (kind != nullptr && Profile(item, lexicon).is_a(*kind)) ||
           same_goal(name, item.category, lexicon);
  };
  return scope.empty() || any_of(scope, is_one) || mentions(item.title, scope);
}

/// "A plastic bottle". Any other mention lifts a dislike only through the planner.
bool is_asked_for(const Trait& trait, const std::vector<Stance>& stances) {
  return any_of(stances, [&](const Stance& one) {
    return one.polarity == Polarity::wanted && one.names_a_product && one.trait.overlaps(trait);
  });
}

}  // namespace

std::optional<Trait> remembered_trait(const Json& entry) {
  static const Pattern preference("^(?:dis)?like:([^:]+):([^:]+)$");
  const std::optional<Match> key = preference.find(text_member(entry, "key"));
  if (!key) return std::nullopt;
  return make_trait(key->groups[1], replace_all(key->groups[2], "_", " "), entry.at("keywords"));
}

Screen::Screen(const Json& state, const Json& memory, const std::string& request, bool is_sought,
               const Lexicon& lexicon)
    : lexicon_(lexicon), constraints_(Constraints::from_json(state)), say_(Voice(request)) {
  const Remarks said = memory.empty() ? Remarks() : read_stances(request, lexicon);
  for (const Json& entry : memory) {
    const Trait trait = remembered_trait(entry).value_or(Trait());
    if (trait.value.empty()) continue;
    const bool liked = text_member(entry, "key").starts_with("like:");
    const auto speaks_of_it = [&](const Constraint& constraint) {
      return constraint.trait.value == trait.value ||
             (constraint.polarity != Polarity::unwanted && constraint.trait.overlaps(trait));
    };
    if (any_of(constraints_.list, speaks_of_it)) continue;
    if (!liked && is_asked_for(trait, said.stances)) continue;
    remembered_.push_back({trait, liked, entry.at("strength") == "hard" && !is_sought,
                           entry.at("weight"), entry.at("scope")});
  }
}

Judgement Screen::judge(const Item& item) const {
  Judgement judgement;
  if (is_idle()) return judgement;
  const ItemText text(item);
  // What is over the budget may be told as a near miss, so the other constraints come first.
  apply_session(text, judgement);
  // A page from the web is shown as an address, with no claim about its price.
  if (judgement.rejected_because.empty() && constraints_.budget && item.source != "web") {
    const Price budget{*constraints_.budget, constraints_.currency};
    judgement.rejected_because = check_bound(item, budget, constraints_.compared_budget(), true);
    judgement.is_within_budget = judgement.rejected_because.empty();
  }
  if (judgement.rejected_because.empty()) apply_memory(item, text, judgement);
  return judgement;
}

void Screen::apply_session(const ItemText& text, Judgement& judgement) const {
  for (const auto& [id, trait, polarity, hard] : constraints_.list) {
    const bool wanted = polarity == Polarity::wanted;
    // "No metal, but steel is fine."
    const auto lifts_it = [&](const Constraint& one) {
      return one.polarity == Polarity::allowed && one.trait.overlaps(trait) && text.has(one.trait);
    };
    if (polarity == Polarity::allowed || (!wanted && any_of(constraints_.list, lifts_it))) continue;
    const auto is_alternative = [&](const Constraint& other) {
      return other.polarity == Polarity::wanted && other.trait.attribute == trait.attribute &&
             text.has(other.trait);
    };
    const std::string name = say_.name_of(trait.value);
    if (!text.has(trait)) {
      if (wanted && hard && text.contradicts(trait) && none_of(constraints_.list, is_alternative))
        judgement.rejected_because = std::string(lacks_reason) + trait.value;
    } else if (wanted) {
      judgement.score += hard ? hard_points : soft_points;
      judgement.reasons.push_back(say_("{}, as you asked", name));
    } else if (hard) {
      judgement.rejected_because = std::string(excluded_reason) + trait.value;
    } else {
      judgement.score -= soft_points;
      judgement.reasons.push_back(say_("{}, which you would rather avoid", name));
    }
  }
}

void Screen::apply_memory(const Item& item, const ItemText& text, Judgement& judgement) const {
  for (const Remembered& entry : remembered_) {
    const auto is_exception = [&](const Remembered& other) {
      return entry.scope.empty() && !other.scope.empty() &&
             other.trait.value == entry.trait.value && is_in_scope(item, other.scope, lexicon_);
    };
    if (!text.has(entry.trait) || !is_in_scope(item, entry.scope, lexicon_)) continue;
    if (any_of(remembered_, is_exception)) continue;
    const auto points = static_cast<int>(std::lround(remembered_points * entry.weight));
    const std::string name = say_.name_of(entry.trait.value);
    if (!entry.liked && entry.hard) {
      judgement.rejected_because = std::string(remembered_reason) + entry.trait.value;
    } else {
      judgement.score += entry.liked ? points : -points;
      judgement.reasons.push_back(
          say_(entry.liked ? "{}, which you like" : "{}, which you dislike", name));
    }
  }
}

Json Picks::cards(const Items& shown) const {
  Json array = to_json(shown);
  for (Json& card : array) {
    const std::string id = card["id"];
    card["reason"] = reasons.at(id);
    if (scores.contains(id)) card["score"] = scores.at(id);
  }
  return array;
}

Picks pick(const TurnView& turn, const Items& items, const Lexicon& lexicon) {
  const Voice say(turn.request);
  const std::optional<Basket> basket = items.empty() ? std::nullopt : Basket::of(turn, lexicon);
  const Screen open(*turn.state, *turn.memory, turn.request, false, lexicon);
  const Screen named(*turn.state, *turn.memory, turn.request, true, lexicon);
  Picks picks;
  for (const Item& item : items) {
    const Fork* finder = first_that(turn.forks, [&](auto& fork) { return has_kept(fork, item); });
    // An item from an earlier turn was already shown, so memory does not take it back.
    const bool is_open = finder != nullptr && !is_named(*finder->demand);
    Judgement judgement = (is_open ? open : named).judge(item);
    if (!judgement.rejected_because.empty()) {
      picks.removed[item.id] = judgement.rejected_because;
      continue;
    }
    picks.items.push_back(item);
    picks.reasons[item.id] = say("matches the search");
    const char* verdict =
        !basket || basket->affords(item) ? "within budget" : "over budget together with the rest";
    Texts& reasons = judgement.reasons;
    if (judgement.is_within_budget) reasons.insert(reasons.begin(), say(verdict));
    if (reasons.empty()) continue;
    picks.reasons[item.id] = joined(reasons, say("; "));
    picks.scores[item.id] = judgement.score;
  }
  return picks;
}

Json item_picker(const Lexicon& lexicon, const TurnView& turn) {
  Picks picks = pick(turn, items_of(turn.forks), lexicon);
  stable_sort(picks.items, std::greater(), [&](auto& one) { return score_of(picks.scores, one); });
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
