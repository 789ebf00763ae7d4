#include "shop/evidence.hpp"
#include "tine/parts.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_pages = 3;

void require_empty_search(const ToolContext& context) {
  const auto refuse = [](const std::string& why) { throw Exception(ErrorCode::refused, why); };
  if (text_member(*context.demand, "target_name").empty())
    refuse("The web is searched only for a named product. Use item_search.");
  bool has_searched = false;
  for (const Message* message : context.history.messages(last_request_at(context.history))) {
    if (message->tool != search_tool || message->is_error) continue;
    const Json& result = *data_of(*message);
    has_searched = has_searched || reached_a_shop(result);
    const auto reasons = member(result, "rejected").items();
    const auto is_filter = [](const auto& entry) { return !reason::is_mismatch(entry.key()); };
    if (!member(result, "candidates").empty() ||
        std::any_of(reasons.begin(), reasons.end(), is_filter))
      refuse("The catalogue has this product. Finish with what you have.");
  }
  if (!has_searched) refuse("Call item_search first, and read its result.");
}

}  // namespace

Json web_search(const WebSearch& web, const SharedLexicon& lexicon, const Json& arguments,
                const ToolContext& context) {
  if (!context.demand->is_null()) require_empty_search(context);
  ItemList pages;
  for (const auto& [title, url] : web(text_member(arguments, "query"), context.stop))
    pages.add({{.id = fmt::format("web:{:08x}", digest(url) >> 32),
                .platform = "web",
                .title = title,
                .source = "web",
                .url = url,
                .note = "from the web; its price is not checked"}});
  std::vector<Item> kept = pages.items();
  // A page is held to the same test as a shop's offer.
  if (const std::string target = text_member(*context.demand, "target_name"); !target.empty()) {
    const SearchQuery query{.target_name = target,
                            .expected_category = text_member(*context.demand, "expected_category"),
                            .limit = max_pages};
    kept.clear();
    for (const Item& page : Catalog(pages.items(), lexicon).search(query).candidates)
      kept.emplace_back(*pages.find(page.id)).doubt = page.doubt;
  }
  return {{"status", kept.empty() ? "not_found" : "found"}, {"candidates", to_json(kept)}};
}

}  // namespace tine::shop
