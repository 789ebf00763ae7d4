#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"
#include "tine/parts.hpp"

namespace tine::shop {
namespace {

struct Searches {
  int completed = 0;
  bool first_missed = false;
  ItemList candidates;
  Json rejected;                 ///< By the last search.
  Json asides = Json::object();  ///< The nearest misses, and what was compared with.
  std::string last_error;
  Json unsearched = Json::object();  ///< The shops that answered none of them.
  std::string web;                   ///< How a search of the web went, if there was one.
};

Searches read_searches(const History& history) {
  Searches searches;
  std::set<std::string> answered;
  for (const Message* message : history.messages(last_request_at(history))) {
    if (message->tool == web_tool) {
      const std::vector<Item> pages = items_in(*message);
      searches.candidates.add(pages);
      const std::string code = text_member(member(*data_of(*message), "error"), "code");
      const bool was_refused =
          contains(Texts{"refused", "unknown_tool", "limit", "bad_input"}, code);
      if (!was_refused && searches.web != "searched")
        searches.web = message->is_error ? "failed" : "searched";
    }
    if (message->tool != search_tool) continue;
    const Json& result = *data_of(*message);
    if (!result.contains("candidates")) {
      searches.last_error = message->is_error ? text_member(member(result, "error"), "message")
                                              : "the result was over limits.result_bytes";
      continue;
    }
    for (const std::string platform : member(result, "searched_live")) answered.insert(platform);
    if (result.contains(unsearched_key)) searches.unsearched.update(member(result, unsearched_key));
    if (!reached_a_shop(result)) continue;
    if (searches.completed++ == 0)
      searches.first_missed = result["candidates"].empty() || result.contains("loose");
    searches.candidates.add(items_from_json(result["candidates"]));
    searches.rejected = member(result, "rejected");
    for (const std::string_view key : {nearest_key, compared_key}) {
      if (!result.contains(key)) continue;
      ItemList items(items_from_json(member(searches.asides, key)));
      items.add(items_from_json(member(result, key)));
      searches.asides[key] = to_json(items.items());
    }
  }
  for (const std::string& platform : answered) searches.unsearched.erase(platform);
  return searches;
}

std::vector<Item> kept_items(const Json& verdict, const ItemList& candidates) {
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
    if (searches.last_error.empty())
      fail(ErrorCode::bad_reply, "the executor finished without searching");
    fail(ErrorCode::tool_failed, "the search failed: {}", searches.last_error);
  }
  const Json verdict = find_json_object(history.back().content);
  const std::vector<Item> items = kept_items(verdict, searches.candidates);

  Json result{{"item_ids", mapped(items, &Item::id)}};
  if (const std::string note = text_member(verdict, "note"); !note.empty())
    result["note"] = one_line(note);
  if (searches.first_missed && !items.empty() && text_member(demand, "target_name").empty())
    result["relaxed"] = true;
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
