#include "shop/evidence.hpp"

#include "shop/constraints/screen.hpp"

namespace tine::shop {
namespace {

Items asides_in(const Message& message) {
  ItemList asides;
  const auto add = [&](const Json& result) {
    for (const auto key : {compared_key, nearest_key}) asides.add(items_under(result, key));
  };
  if (message.tool == search_tool) add(*data_of(message));
  if (message.tool != dispatch_tool) return asides.items();
  for (const Json& fork : member(*data_of(message), "forks")) add(member(fork, "result"));
  return asides.items();
}

}  // namespace

Items items_in(const Message& message) {
  if (message.role != tine::Role::tool || message.is_error) return {};
  const Json& result = *data_of(message);
  if (message.tool == search_tool || message.tool == web_tool)
    return items_under(result, "candidates");
  if (!result.contains(compare_tool)) return items_under(member(result, picker_step), "picks");
  Items items;
  for (const Json& group : member(result[compare_tool], "groups"))
    append(items, items_under(group, "offers"));
  return items;
}

Items cards_in(const Message& message) {
  return items_from_json(*fact_in(message, shown_items_tag));
}

Items items_of(std::span<const Fork> forks) {
  ItemList kept;
  for (const Fork& fork : forks) kept.add(offers_of(fork));
  return kept.items();
}

Items found_this_turn(const TurnView& turn) {
  ItemList found(items_of(turn.forks));
  for (const Message* message : turn.history.messages(turn.turn_start)) {
    if (message->tool != dispatch_tool) found.add(items_in(*message));
  }
  return found.items();
}

Items found_and_missed(const TurnView& turn) {
  ItemList items(found_this_turn(turn));
  for (const Message* one : turn.history.messages(turn.turn_start)) items.add(asides_in(*one));
  return items.items();
}

std::string users_words(const History& history) {
  std::string words;
  for (const Message* message : history.messages()) {
    if (const auto said = as_dialogue(*message); said && said->role == tine::Role::user)
      words.append(said->content) += '\n';
  }
  return words;
}

ItemList known_items(const TurnView& turn) {
  ItemList known(found_and_missed(turn));
  known.add(items_in_session(turn.history).items());
  known.add(items_from_json(*turn.shown_items));
  return known;
}

ItemList items_in_session(const History& history) {
  ItemList known;
  for (const auto messages = history.messages(); const Message* message : reversed(messages)) {
    // The cards outlast the results that they came from, which forgetting drops.
    known.add(message->role == tine::Role::user ? cards_in(*message) : items_in(*message));
    // The user may since have given way, so a miss counts as one only in its own turn.
    Items asides = asides_in(*message);
    for (Item& item : asides) item.missed.clear();
    known.add(asides);
  }
  return known;
}

std::vector<Json> results_of(std::string_view name, const History& history, std::size_t first) {
  std::vector<Json> results;
  for (const Message* message : history.messages(first)) {
    const bool is_direct = message->tool == name;
    if (message->is_error || (!is_direct && message->tool != dispatch_tool)) continue;
    const Json& result = *data_of(*message);
    if (is_direct || result.contains(name)) results.push_back(is_direct ? result : result[name]);
  }
  return results;
}

std::vector<Json> last_searches_in(const History& history) {
  std::vector<Json> searches;
  for (const auto messages = history.messages(); const Message* message : reversed(messages)) {
    for (const ToolCall& call : message->calls) {
      const Json arguments = parse_json(call.arguments).value_or(nullptr);
      if (call.name == search_tool) searches.push_back(arguments);
      if (call.name == dispatch_tool) append(searches, member(arguments, "demands"));
    }
    if (!searches.empty()) break;
  }
  return searches;
}

Groups as_compared(const Items& items, const History& history, const Lexicon& lexicon) {
  std::map<std::string, std::size_t> numbers;
  std::size_t count = 0;
  for (const Json& result : results_of(compare_tool, history, 0)) {
    for (const Json& group : member(result, "groups")) {
      ++count;
      for (const Json& offer : member(group, "offers")) numbers[text_member(offer, "id")] = count;
    }
  }
  const auto others = filtered(items, [&](const Item& item) { return !numbers.contains(item.id); });
  // They are their own catalogue here, so that an answer is judged alike wherever it is replayed.
  const Catalog own(others, {SharedLexicon(), &lexicon});
  for (const Group& group : group_offers(others, own.index())) {
    ++count;
    for (const Item& offer : group) numbers[offer.id] = count;
  }
  Groups groups;
  for (std::map<std::size_t, std::size_t> places; const Item& item : items) {
    const auto [place, is_new] = places.try_emplace(numbers[item.id], groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(item);
  }
  for (Group& group : groups) sort_by_price(group);
  return groups;
}

Error unsearched_error(const Json& unsearched) {
  Texts causes;
  bool is_late = true;
  for (const auto& [platform, error] : unsearched.items()) {
    causes.push_back(fmt::format("{}: {}", platform, text_member(error, "message")));
    is_late = is_late && text_member(error, "code") == to_string(ErrorCode::timed_out);
  }
  // Another of a source's codes, such as `unauthorized`, would be taken for the model's.
  constexpr std::size_t max_bytes = 1000;
  return {is_late ? ErrorCode::timed_out : ErrorCode::tool_failed,
          one_line(fmt::format("could not search {}", joined(causes, "; ")), max_bytes)};
}

}  // namespace tine::shop
