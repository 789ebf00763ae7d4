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
  /// The request beats memory, which never hides a product that `is_named` by it.
  Screen(const Json& state, const Json& memory, const std::string& request, bool is_named,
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

}  // namespace tine::shop
