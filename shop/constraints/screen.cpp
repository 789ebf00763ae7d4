#include "shop/constraints/screen.hpp"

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
  return any_of(stances, [&](const Stance& stance) {
    return stance.polarity == Polarity::wanted && stance.names_a_product &&
           stance.trait.overlaps(trait);
  });
}

}  // namespace

std::optional<Trait> remembered_trait(const Json& entry) {
  static const Pattern preference("^(?:dis)?like:([^:]+):([^:]+)$");
  const std::optional<Match> key = preference.find(text_member(entry, "key"));
  if (!key) return std::nullopt;
  return make_trait(key->groups[1], replace_all(key->groups[2], "_", " "), entry.at("keywords"));
}

Screen::Screen(const Json& state, const Json& memory, const std::string& request, bool is_named,
               const Lexicon& lexicon)
    : lexicon_(lexicon), constraints_(Constraints::from_json(state)), say_(Voice(request)) {
  const auto stances =
      memory.empty() ? std::vector<Stance>() : read_stances(request, lexicon).stances;
  for (const Json& entry : memory) {
    const std::optional<Trait> about = remembered_trait(entry);
    if (!about) continue;
    const Trait& trait = *about;
    const bool liked = text_member(entry, "key").starts_with("like:");
    const auto speaks_of_it = [&](const Constraint& constraint) {
      return constraint.trait.value == trait.value ||
             (constraint.polarity != Polarity::unwanted && constraint.trait.overlaps(trait));
    };
    if (any_of(constraints_.list, speaks_of_it)) continue;
    if (!liked && is_asked_for(trait, stances)) continue;
    remembered_.push_back({trait, liked, entry.at("strength") == "hard" && !is_named,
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
    const auto is_exception = [&](const Constraint& other) {
      return other.polarity == Polarity::allowed && other.trait.overlaps(trait) &&
             text.has(other.trait);
    };
    if (polarity == Polarity::allowed || (!wanted && any_of(constraints_.list, is_exception))) {
      continue;
    }
    const auto is_alternative = [&](const Constraint& other) {
      return other.polarity == Polarity::wanted && other.trait.attribute == trait.attribute &&
             text.has(other.trait);
    };
    const std::string name = say_.name_of(trait.value);
    if (!text.has(trait)) {
      if (wanted && hard && text.contradicts(trait) && none_of(constraints_.list, is_alternative)) {
        judgement.rejected_because = std::string(lacks_reason) + trait.value;
      }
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
    if (!text.has(entry.trait) || !is_in_scope(item, entry.scope, lexicon_) ||
        any_of(remembered_, is_exception)) {
      continue;
    }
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

}  // namespace tine::shop
