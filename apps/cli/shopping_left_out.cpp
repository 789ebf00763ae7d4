#include "apps/cli/catalog.hpp"
#include "apps/cli/shopping.hpp"

namespace tine::cli {
namespace {

[[noreturn]] void needs_shop(const std::string& advice = "") {
  throw Exception(ErrorCode::bad_setting,
                  "that needs the shop, and this Tine was built with -DTINE_SHOP=OFF" + advice);
}

}  // namespace

Application agent_for_stored_data(const Settings& /*settings*/) {
  return {.prompt = "It takes no turns.", .memory = MemoryPolicy()};
}

// clang-format off
Cards cards() { return {}; }
bool is_shopping_prefix(const Prefix&) { return false; }
std::optional<Message> reply_by_rules(const History&, const std::vector<std::string>&) { return std::nullopt; }

Application shopping_agent(const Invocation&, Catalogue, Presenter*) { needs_shop("; pass --app FILE"); }
std::string_view shopping_prompt_file() { needs_shop("; pass --app FILE"); }
std::vector<Statement> stances_in(const std::string&, const Settings&) { needs_shop("; pass --key KEY"); }
simulation::Subject simulated_subject() { needs_shop(); }
std::vector<shop::Fate> fates_of_item(const trace::Timeline&, const std::string&, const Invocation&) { needs_shop(); }
int catalog_import(const Invocation&, const CatalogImportFlags&) { needs_shop(); }
int catalog_export(const Invocation&, const CatalogExportFlags&) { needs_shop(); }
int catalog_stats(const Invocation&) { needs_shop(); }
int catalog_remove(const Invocation&, const CatalogRemoveFlags&) { needs_shop(); }
int catalog_rates(const Invocation&, const CatalogRatesFlags&) { needs_shop(); }
// clang-format on

}  // namespace tine::cli
