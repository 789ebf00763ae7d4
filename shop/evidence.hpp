#pragma once

// What the searches gave: the only items that an answer may show, and the only shops of which it
// may say "not found".

#include "shop/common.hpp"
#include "shop/tools.hpp"
#include "tine/parts.hpp"

namespace tine::shop {

/// Items in the order of their first appearance, each id once.
class ItemList {
 public:
  ItemList() = default;
  explicit ItemList(const std::vector<Item>& items) { add(items); }

  void add(const std::vector<Item>& items) {
    for (const Item& item : items) {
      if (positions_.try_emplace(item.id, items_.size()).second) items_.push_back(item);
    }
  }
  const Item* find(const std::string& id) const {
    return positions_.contains(id) ? &items_[positions_.at(id)] : nullptr;
  }
  const std::vector<Item>& items() const { return items_; }

 private:
  std::vector<Item> items_;
  std::map<std::string, std::size_t> positions_;
};

/// The items in a result of a search or of parallel_dispatch. A call of price_compare adds none,
/// because its ids may be guesses.
std::vector<Item> items_in(const Message& message);

/// The cards that were last shown when the user wrote this.
std::vector<Item> cards_in(const Message& message);

/// What the executors kept.
std::vector<Item> items_of(std::span<const Fork> forks);
inline bool has_kept(const Fork& fork, const Item& item) {
  return contains(member(*fork.finding.result, "item_ids"), item.id);
}

/// What this turn found, through executors or the main agent's own calls.
std::vector<Item> found_this_turn(const TurnView& turn);

/// Those, and the items that its searches missed narrowly or compared with.
std::vector<Item> found_and_missed(const TurnView& turn);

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
std::vector<Group> as_compared(const std::vector<Item>& items, const History& history,
                               const Lexicon& lexicon);

std::vector<Item> flatten(const std::vector<Group>& groups);

/// In a search's result and in a fork's: {platform: {"code", "message"}}.
inline constexpr std::string_view unsearched_key = "could_not_search";

/// False for the result of a search that reached no shop.
inline bool reached_a_shop(const Json& result) {
  return member(result, "status") != "failed";
}

/// One error for all that is under `unsearched_key`.
Error unsearched_error(const Json& unsearched);

/// Whether some fork has a result that leaves out a shop.
bool misses_a_shop(std::span<const Fork> forks);

bool found_something(std::span<const Fork> forks);

inline const Json& platforms_in(const TurnView& turn) {
  return *fact_in(*turn.history.messages(turn.turn_start).at(0), platforms_tag);
}

}  // namespace tine::shop
