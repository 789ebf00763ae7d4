#pragma once

// The items that tools returned: the only ones that an answer may show.

#include <span>
#include <string>
#include <vector>

#include "shop/tools.hpp"

namespace tine::shop {

/// Items in the order of their first appearance, each id once.
class ItemList {
 public:
  ItemList() = default;
  explicit ItemList(const std::vector<Item>& items) { add(items); }

  void add(const std::vector<Item>& items);
  const Item* find(const std::string& id) const;
  const std::vector<Item>& items() const { return items_; }

 private:
  std::vector<Item> items_;
  std::map<std::string, std::size_t> positions_;
};

/// The items in a result of a search or of parallel_dispatch. A call of price_compare adds none,
/// because its ids may be guesses.
std::vector<Item> items_in(const Message& message);

/// What the executors kept.
std::vector<Item> items_of(std::span<const Fork> forks);
bool has_kept(const Fork& fork, const Item& item);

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

}  // namespace tine::shop
