#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"

namespace tine::shop {
namespace {

struct Searches {
  int completed = 0;
  bool first_missed = false;
  ItemList candidates;
  Json rejected;                     ///< By the last search.
  Json asides = Json::object();      ///< The nearest misses, and what was compared with.
  std::string error;                 ///< The last.
  Json unsearched = Json::object();  ///< The shops that answered none of them.
  std::string web;                   ///< How a search of the web went, if there was one.
};

Searches read_searches(const History& history) {
  Searches all;
  std::set<std::string> answered;
  for (const Message* message : history.messages(last_request_at(history))) {
    if (message->tool == web_tool) {
      const Items pages = items_in(*message);
      all.candidates.add(pages);
      const std::string code = error_code_in(*data_of(*message));
      const bool ran = !contains(Texts{"refused", "unknown_tool", "limit", "bad_input"}, code);
      if (ran && all.web != "searched") all.web = message->is_error ? "failed" : "searched";
    }
    if (message->tool != search_tool) continue;
    const Json& result = *data_of(*message);
    if (!result.contains("candidates")) {
      all.error = message->is_error ? text_member(member(result, "error"), "message")
                                    : "the result was over limits.result_bytes";
      continue;
    }
    for (const std::string platform : member(result, "searched_live")) answered.insert(platform);
    if (result.contains(unsearched_key)) all.unsearched.update(member(result, unsearched_key));
    if (!reached_a_shop(result)) continue;
    if (all.completed++ == 0)
      all.first_missed = result["candidates"].empty() || result.contains("loose");
    all.candidates.add(items_from_json(result["candidates"]));
    all.rejected = member(result, "rejected");
    for (const std::string_view key : {nearest_key, compared_key}) {
      if (!result.contains(key)) continue;
      ItemList items(items_under(all.asides, key));
      items.add(items_under(result, key));
      all.asides[key] = to_json(items.items());
    }
  }
  for (const std::string& platform : answered) all.unsearched.erase(platform);
  return all;
}

Items kept_items(const Json& verdict, const ItemList& candidates) {
  if (text_member(verdict, "status") == "not_found") return {};
  const Json& ids = member(verdict, "item_ids");
  if (!ids.is_array()) return candidates.items();
  if (ids.empty()) return {};
  ItemList kept;
  for (const Json& id : ids) {
    const Item* item = id.is_string() ? candidates.find(id.get<std::string>()) : nullptr;
    if (item != nullptr) kept.add({*item});
  }
  // Naming only ids that do not exist says nothing against the real candidates.
  return kept.items().empty() ? candidates.items() : kept.items();
}

}  // namespace

Finding check_result(const Json& demand, const History& history) {
  const Searches searches = read_searches(history);
  const Json& unsearched = searches.unsearched;
  if (searches.completed == 0) {
    const auto& [code, message] = unsearched_error(unsearched);
    if (!unsearched.empty()) throw Exception(code, message);
    if (searches.error.empty())
      fail(ErrorCode::bad_reply, "the executor finished without searching");
    fail(ErrorCode::tool_failed, "the search failed: {}", searches.error);
  }
  const Json verdict = find_json_object(history.back().content);
  const Items items = kept_items(verdict, searches.candidates);

  Json result{{"item_ids", mapped(items, &Item::id)}};
  if (auto note = text_member(verdict, "note"); !note.empty()) result["note"] = one_line(note);
  if (searches.first_missed && !items.empty() && !is_named(demand)) result["relaxed"] = true;
  result.update(searches.asides);
  if (!items.empty() && !result.contains("relaxed")) result.erase(nearest_key);
  if (!unsearched.empty()) result[unsearched_key] = unsearched;
  if (items.empty() && !searches.web.empty()) result["web"] = searches.web;
  for (const auto& [why, count] : searches.rejected.items()) {
    if (items.empty() || why.starts_with(remembered_reason)) result["rejected"][why] = count;
  }
  return {.status = items.empty() ? ForkStatus::not_found : ForkStatus::found,
          .result = Value(std::move(result)),
          .data = Value(to_json(items))};
}

}  // namespace tine::shop
