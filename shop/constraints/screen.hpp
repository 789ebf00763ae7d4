#pragma once

#include "shop/answer/summary.hpp"
#include "shop/constraints/constraints.hpp"

namespace tine::shop {

/// Reasons for removing an item; the trait's value follows.
inline constexpr std::string_view excluded_reason = "excluded:";
inline constexpr std::string_view lacks_reason = "lacks:";
inline constexpr std::string_view remembered_reason = "remembered:";

/// What a recalled entry likes or dislikes. Empty for a fact or an agreement.
std::optional<Trait> remembered_trait(const Json& entry);

struct Judgement {
  std::string rejected_because;
  bool is_within_budget = false;  ///< By itself.
  int score = 0;
  Texts reasons;
};

/// Holds items to the session's constraints and to what is remembered of the user.
class Screen {
 public:
  /// The request beats memory, which never hides a product that `is_sought` by its name.
  Screen(const Json& state, const Json& memory, const std::string& request, bool is_sought,
         const Lexicon& lexicon);

  bool is_idle() const {
    return !constraints_.budget && constraints_.list.empty() && remembered_.empty();
  }
  Judgement judge(const Item& item) const;

 private:
  struct Remembered {
    Trait trait;
    bool liked = false;
    bool hard = false;
    double weight = 1;
    Texts scope;
  };

  void apply_session(const ItemText& text, Judgement& judgement) const;
  void apply_memory(const Item& item, const ItemText& text, Judgement& judgement) const;

  const Lexicon& lexicon_;
  Constraints constraints_;
  std::vector<Remembered> remembered_;
  Voice say_;
};

/// The things that a turn looked for under one budget, each at its cheapest.
struct Basket {
  struct Line {
    Items offers;  ///< Cheapest first.
    int quantity = 1;
    bool is_named = false;  ///< As a part of its own, whatever its kind.
  };

  /// Empty without a budget, with one for each thing, or with only one thing.
  static std::optional<Basket> of(const TurnView& turn, const Lexicon& lexicon);

  /// False if with this offer and the cheapest of all else the total is over the budget.
  bool affords(const Item& offer) const;

  Json to_json() const;

  std::vector<Line> lines;
  Price total;
  Price budget;
  int missing = 0;  ///< Things with no offer whose price can be added.
};

inline constexpr std::string_view picker_step = "item_picker";

/// The items that the constraints allow, in the order given, each with its reason.
struct Picks {
  Items items;
  Scores scores;  ///< Of the items that a constraint or a memory bears on.
  std::map<std::string, std::string> reasons;
  std::map<std::string, std::string> removed;  ///< Why, by id.

  /// Cards for some of the items.
  Json cards(const Items& shown) const;
};

Picks pick(const TurnView& turn, const Items& items, const Lexicon& lexicon);

/// The merge step: {"picks"?, "removed"?, "basket"?}, best first. After price_compare it names only
/// the items that it has a reason for.
Json item_picker(const Lexicon& lexicon, const TurnView& turn);

}  // namespace tine::shop
