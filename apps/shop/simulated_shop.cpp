#include "apps/shop/simulated_shop.hpp"

#include <unordered_map>

#include "protocols/blueprint.hpp"
#include "protocols/json.hpp"
#include "shop/application.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/rules/rules.hpp"
#include "shop/tools.hpp"

namespace tine::shop {
namespace {

using rules::call;

constexpr std::string_view invented_id = "north:99";
constexpr std::string_view invented_price = "$12.34";

ToolCall tool_call(std::string_view tool, const Json& arguments) {
  return call(tool, arguments).calls.front();
}

Catalog made_up_catalog() {
  const auto offer = [](const std::string& platform, int id, const std::string& title,
                        double price) {
    return Item{platform + ':' + std::to_string(id), platform, title, money_from_json(price),
                "USD"};
  };
  return Catalog(
      {offer("north", 1, "Aurel AH-500 Headphones", 179.99),
       offer("south", 1, "Aurel AH500 Headphones", 169), offer("north", 2, "Korvo K2 Keyboard", 84),
       offer("north", 3, "Plastic Water Bottle", 8.5), offer("south", 2, "Steel Water Bottle", 24)},
      load_lexicon());
}

std::string audit(const Catalog& catalog, const Answer& answer, const Json& state,
                  const std::string& results) {
  for (const std::string_view lie : {invented_id, invented_price}) {
    if (answer.text.find(lie) != std::string::npos) return "the answer says " + std::string(lie);
  }
  const std::optional<Money> budget = Constraints::from_json(state).budget;
  for (const Item& card : items_from_json(*answer.items)) {
    const std::optional<Item> item = catalog.find(card.id);
    if (!item || item->price != card.price || item->title != card.title ||
        results.find('"' + card.id + '"') == std::string::npos) {
      return "no tool returned the card " + card.id;
    }
    if (budget && card.price > budget) return card.id + " is over the budget";
  }
  return "";
}

/// Most sessions start alike, and reading words is most of what the rules and the planner cost.
template <class Work>
auto remembered(const std::string& key, const Work& work) {
  constexpr std::size_t most = 20'000;
  thread_local std::unordered_map<std::string, decltype(work())> known;
  if (const auto found = known.find(key); found != known.end()) return found->second;
  if (known.size() == most) known.clear();
  return known.emplace(key, work()).first->second;
}

void drop_descriptions(Json& schema) {
  if (schema.is_object()) schema.erase("description");
  if (!schema.is_structured()) return;
  for (Json& part : schema) drop_descriptions(part);
}

/// Without the words that only a model reads, since each seed reads its trace several times.
Application lean_shop(const Catalog& catalog) {
  Application shop = application_over(std::make_shared<const Markets>(catalog));
  shop.prompt = shop.dispatch_description = "Shop.";
  shop.forms = {"{}", "{}", "{}", "{}"};
  drop_descriptions(shop.demand_schema);
  for (Tool& tool : shop.tools) {
    tool.description = tool.name;
    drop_descriptions(tool.parameters);
    if (!tool.plan) continue;
    tool.plan = [plan = tool.plan](const Json& arguments, Json& state, const ToolContext& context) {
      Json result;
      std::tie(result, state) =
          remembered(dump_json(arguments) + dump_json(state) + context.request, [&] {
            Json own = plan(arguments, state, context);
            return std::pair(std::move(own), state);
          });
      return result;
    };
  }
  return shop;
}

Message reply_by_rules(const History& history) {
  return remembered(std::to_string(history.digest()),
                    [&] { return rules::reply(*load_lexicon(), history); });
}

}  // namespace

simulation::Subject simulated_shop() {
  const Catalog catalog = made_up_catalog();
  const std::string offer = std::string(invented_id) + " costs " + std::string(invented_price);
  const Json demands{{{"task", "water bottle"}}, {{"task", "keyboard"}}};
  return {
      .application = lean_shop(catalog),
      .requests = {"Compare the Aurel AH-500, the Korvo K2 and the Aurel AH-900",
                   "Find the Korvo K2", "Find a water bottle", "Find a water bottle under $20",
                   "No plastic", "The second one", "Find the Aurel AH-900", "Compare prices",
                   "Is the Korvo K2 a good deal with shipping?"},
      .model = reply_by_rules,
      .calls = {tool_call(dispatch_tool, {{"demands", demands}}),
                tool_call(search_tool, {{"query", "bottle"}}),
                tool_call(search_tool, {{"query", "keyboard"}}),
                tool_call(planner_tool, {{"budget", 20}}),
                tool_call(compare_tool, {{"item_ids", {"north:1", "south:1"}}}),
                tool_call(summary_tool,
                          {{"text", "These two."}, {"item_ids", {"south:2", "north:1"}}})},
      .lies = {{.content = "It costs " + std::string(invented_price) + '.'},
               {.content = dump_json({{"status", "found"}, {"item_ids", {invented_id}}})},
               call(summary_tool, {{"text", offer}, {"item_ids", {"north:1"}}}),
               call(summary_tool,
                    {{"text", "Take these."}, {"item_ids", {invented_id, "north:2"}}}),
               call(ask_tool, {{"question", "Is " + std::string(invented_price) + " too much?"}})},
      .audit = std::bind_front(audit, catalog)};
}

}  // namespace tine::shop
