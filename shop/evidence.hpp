#pragma once

// What the searches gave: the only items that an answer may show, and shops that it may rule out.

#include "shop/tools.hpp"
#include "tine/parts.hpp"

namespace tine::shop {

/// Items in the order of their first appearance, each id once.
class ItemList {
 public:
  ItemList() = default;
  explicit ItemList(const Items& items) { add(items); }

  void add(const Items& items) {
    for (const Item& item : items) {
      if (positions_.try_emplace(item.id, items_.size()).second) items_.push_back(item);
    }
  }
  const Item* find(const std::string& id) const {
    return positions_.contains(id) ? &items_[positions_.at(id)] : nullptr;
  }
  const Items& items() const { return items_; }

 private:
  Items items_;
  std::map<std::string, std::size_t> positions_;
};

/// Of a search or of parallel_dispatch. A call of price_compare adds none: its ids may be guesses.
Items items_in(const Message& message);

/// The cards that were last shown when the user wrote this.
Items cards_in(const Message& message);

/// What the executors kept.
Items items_of(std::span<const Fork> forks);
inline bool has_kept(const Fork& fork, const Item& item) {
  return contains(member(*fork.finding.result, "item_ids"), item.id);
}

/// What this turn found, through executors or the main agent's own calls.
Items found_this_turn(const TurnView& turn);

/// Those, and the items that its searches missed narrowly or compared with.
Items found_and_missed(const TurnView& turn);

/// All that the user has said in the session, a line for each message.
std::string users_words(const History& history);

/// All items of the session. Where one occurs twice, the newest counts.
ItemList known_items(const TurnView& turn);

/// The same from a history alone, with the cards of every turn.
ItemList items_in_session(const History& history);

/// What the tool or the merge step of that name gave, from position `first` on.
std::vector<Json> results_of(std::string_view name, const History& history, std::size_t first);

/// The demands of the last fork, or the arguments of the main agent's own last searches.
std::vector<Json> last_searches_in(const History& history);

/// The items by product, in order of first appearance, as price_compare has grouped them if it has.
Groups as_compared(const Items& items, const History& history, const Lexicon& lexicon);

/// In a search's result and in a fork's: {platform: {"code", "message"}}.
inline constexpr std::string_view unsearched_key = "could_not_search";

/// False for the result of a search that reached no shop.
inline bool reached_a_shop(const Json& result) {
  return member(result, "status") != "failed";
}

inline std::string error_code_in(const Json& result) {
  return text_member(member(result, "error"), "code");
}

/// One error for all that is under `unsearched_key`.
Error unsearched_error(const Json& unsearched);

inline bool misses_a_shop(const Fork& fork) {
  return fork.finding.result->contains(unsearched_key);
}

inline bool has_found(const Fork& fork) {
  return fork.finding.status == ForkStatus::found;
}

inline const Json& platforms_in(const TurnView& turn) {
  return *fact_in(*turn.history.messages(turn.turn_start).at(0), platforms_tag);
}

}  // namespace tine::shop
