#include "apps/cli/shopping.hpp"

#include <algorithm>

#include "apps/shop/simulated_shop.hpp"
#include "shop/application.hpp"
#include "shop/catalog/lexicon.hpp"
#include "shop/rules/rules.hpp"
#include "shop/tools.hpp"

namespace tine::cli {
namespace {

bool has_imported_catalog(const Settings& settings) {
  std::error_code ignored;
  return std::filesystem::exists(data_folder(settings) / "catalog.db", ignored);
}

shop::Options shop_options(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  return {.catalogs = {invocation.catalogs.begin(), invocation.catalogs.end()},
          .currency = settings.currency,
          .log = make_log(settings),
          .data_dir = settings.data,
          .destination = settings.destination,
          .web = web_options(settings)};
}

}  // namespace

Application shopping_agent(const Invocation& invocation, Catalogue catalogue,
                           Presenter* presenter) {
  const shop::Options options = shop_options(invocation);
  const auto markets = std::make_shared<const shop::Markets>(options);
  if (catalogue == Catalogue::required && markets->current()->catalog.size() == 0) {
    throw Exception(
        ErrorCode::bad_input,
        "there is no catalogue to search: pass --catalog FILE, or run tine catalog import FILE");
  }
  if (presenter != nullptr) *presenter = shop::presenter_over(markets);
  return shop::application_over(markets, options.web);
}

Application agent_for_stored_data(const Settings& settings) {
  return shop::application_without_catalog(settings.data);
}

std::string_view shopping_prompt_file() {
  return embedded::shopping_prompt;
}

bool is_shopping_prefix(const Prefix& prefix) {
  return std::ranges::count(prefix.tools, shop::summary_tool, &ToolSchema::name) > 0;
}

simulation::Subject simulated_subject() {
  return shop::simulated_shop();
}

std::optional<Message> reply_by_rules(const History& history,
                                      const std::vector<std::string>& tools) {
  const auto is_known = [](const std::string& tool) {
    return tool == shop::summary_tool || tool == "save_memories";
  };
  if (std::ranges::none_of(tools, is_known)) return std::nullopt;
  return shop::rules::reply(*shop::load_lexicon(), history);
}

std::vector<Statement> stances_in(const std::string& text, const Settings& settings) {
  std::vector<Statement> statements;
  for (const shop::Stance& stance :
       shop::read_stances(text, *shop::load_lexicon(settings.data)).stances) {
    if (stance.polarity != shop::Polarity::allowed)
      statements.push_back(shop::rules::to_statement(stance));
  }
  return statements;
}

std::vector<shop::Fate> fates_of_item(const trace::Timeline& timeline, const std::string& item,
                                      const Invocation& invocation) {
  for (const trace::TurnRun& turn : timeline.turns) {
    for (const trace::Span& span : turn.root().spans) {
      if (span.blueprint && !is_shopping_prefix(span.blueprint->prefix))
        throw Exception(ErrorCode::bad_input,
                        "only the shopping agent's traces have items to explain; try trace show");
    }
  }
  const bool has_catalog =
      !invocation.catalogs.empty() || has_imported_catalog(invocation.settings);
  const auto market = has_catalog ? shop::Markets(shop_options(invocation)).current() : nullptr;
  return shop::explain(timeline, item, market.get());
}

Cards cards() {
  return shop::offer_cards();
}

}  // namespace tine::cli
