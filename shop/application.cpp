#include "shop/application.hpp"

#include "shop/answer/check.hpp"
#include "shop/catalog/grouping.hpp"
#include "shop/catalog/kinds.hpp"
#include "shop/constraints/backing.hpp"
#include "shop/constraints/picker.hpp"
#include "shop/evidence.hpp"
#include "shop/rules/rules.hpp"
#include "shop/tools.hpp"
#include "tine/json_text.hpp"
#include "tine/parts.hpp"
#include "tine/shop.hpp"
#include "tine/stand_in.hpp"
#include "tine/text.hpp"
#include "tine/yaml.hpp"

namespace tine::embedded {
extern const std::string_view shopping_forms;
extern const std::string_view shopping_prompt;
extern const std::string_view shopping_tools;
}  // namespace tine::embedded

namespace tine::shop {
namespace {

using SharedMarkets = std::shared_ptr<const Markets>;

/// Runs `work(market, arguments...)` on the market as it is at that moment.
template <class Work>
auto on_market(const SharedMarkets& markets, Work work) {
  return [markets, work](auto&&... arguments) { return work(*markets->current(), arguments...); };
}

/// Runs `work(lexicon, arguments...)`.
template <class Work>
auto with_lexicon(const SharedLexicon& lexicon, Work work) {
  return [lexicon, work](const auto&... arguments) { return work(*lexicon, arguments...); };
}

Tool with_sources(Tool search, const Json& texts, const SharedMarkets& markets) {
  if (markets->options().sources.empty()) return search;
  search.description += ' ' + text_member(texts.at(search_tool), "with_sources");
  search.run = nullptr;
  search.run_async = search_with_sources(markets);
  return search;
}

std::vector<Tool> make_tools(const Json& texts, const SharedMarkets& markets,
                             const WebSearchOptions& web) {
  const auto described = [&](std::string_view name, Tool tool) {
    tool.name = name;
    tool.description = texts.at(name).at("description");
    tool.parameters = texts.at(name).at("parameters");
    return tool;
  };
  const auto for_main_agent = [&](std::string_view name,
                                  Json (*run)(const Market&, const Json&, const ToolContext&)) {
    return described(
        name, {.run = on_market(markets, run), .callers = Callers::main_agent, .read_only = true});
  };
  const auto search = [](const Market& market, const Json& arguments, const ToolContext& context) {
    return item_search(market, arguments, context);
  };
  std::vector<Tool> tools{
      described(planner_tool, {.plan = on_market(markets, plan)}),
      with_sources(
          described(search_tool,
                    {.run = on_market(markets, search), .read_only = true, .is_search = true}),
          texts, markets),
      for_main_agent(details_tool, item_details),
      for_main_agent(compare_tool,
                     [](const Market& market, const Json& arguments, const ToolContext& context) {
                       return comparison_json(
                           group_offers(named_items(market, arguments, context.history),
                                        market.catalog.index()));
                     }),
      for_main_agent(shipping_tool,
                     [](const Market& market, const Json& arguments, const ToolContext& context) {
                       return landed_costs(market, named_items(market, arguments, context.history),
                                           text_member(arguments, "destination"));
                     }),
      for_main_agent(insight_tool,
                     [](const Market& market, const Json& arguments, const ToolContext&) {
                       return category_insight(market, text_member(arguments, "category"),
                                               text_member(arguments, "platform"));
                     }),
      described(summary_tool, {.ends_turn = true}),
      described(chat_tool, {.ends_turn = true})};
  if (!web.provider.empty()) {
    tools.push_back(described(
        web_tool, {.run = std::bind_front(web_search, open_web_search(web), markets->lexicon()),
                   .callers = Callers::executors,
                   .read_only = true,
                   .is_search = true}));
  }
  return tools;
}

std::vector<MergeStep> make_steps(const SharedMarkets& markets) {
  const auto compare = [](const Market& market, const TurnView& turn) {
    std::map<std::string, int> found_as;
    for (const Fork& fork : turn.forks) {
      for (const Item& offer : items_from_json(*fork.finding.data)) {
        if (offer.doubt.empty() && !text_member(*fork.demand, "target_name").empty())
          found_as[offer.id] = fork.index;
      }
    }
    return comparison_json(group_offers(items_of(turn.forks), market.catalog.index(), found_as));
  };
  const auto ship = [](const Market& market, const TurnView& turn) {
    return landed_costs(market, items_of(turn.forks), text_member(*turn.state, "destination"));
  };
  return {{.name = std::string(compare_tool),
           .run = on_market(markets, compare),
           .tasks = {"price_compare", "shipping"}},
          {.name = std::string(shipping_tool),
           .run = on_market(markets, ship),
           .tasks = {"shipping"},
           .by_default = false},
          {.name = std::string(insight_tool),
           .run = on_market(markets, evaluate),
           .tasks = {"evaluate"},
           .by_default = false},
          {.name = std::string(picker_step), .run = with_lexicon(markets->lexicon(), item_picker)}};
}

/// Null takes out what a model may have written under these names.
Json brief(bool has_web, const Json& demand) {
  Json patch{{web_tool, nullptr}};
  const std::string dearer = text_member(demand, "cheaper_than");
  const std::string name = dearer.empty() ? text_member(demand, "target_name") : dearer;
  // For the first search.
  if (!name.empty() && (dearer.empty() || !demand.contains("query"))) patch["query"] = name;
  if (!name.empty() && dearer.empty() && has_web) patch[web_tool] = true;
  return patch;
}

ReplyForms reply_forms(bool has_web) {
  const Json forms = yaml_to_json(embedded::shopping_forms);
  const std::string web = has_web ? ", " + text_member(forms, "web") : "";
  return {forms.at("plan"), forms.at("answer"), forms.at("search"),
          replace_all(text_member(forms, "result"), " WEB", web)};
}

MemoryPolicy memory_policy(const Json& texts, const SharedLexicon& lexicon) {
  const auto subject_of = [](const std::string& word) {
    const Trait* trait = known_trait(word);
    return trait != nullptr ? std::optional(Subject{trait->attribute, trait->value, trait->words})
                            : std::nullopt;
  };
  const auto scope_of = [lexicon](const std::string& scope) {
    const std::string english = english_category(scope, *lexicon);
    return english.empty() ? scope : english;
  };
  return {texts.at("guidance"), texts.at("dimensions"), subject_of, scope_of, drop_constraints};
}

}  // namespace

Application application(const Options& options) {
  return application_over(std::make_shared<const Markets>(options), options.web);
}

Application application_over(const SharedMarkets& markets, const WebSearchOptions& web) {
  const Json texts = yaml_to_json(embedded::shopping_tools);
  const Json& dispatch = texts.at(dispatch_tool);
  const auto list_platforms = [markets](const TurnView& /*turn*/) {
    return std::map<std::string, Json>{{std::string(platforms_tag), markets->current()->platforms}};
  };
  return {.prompt = yaml_to_prompt(embedded::shopping_prompt),
          .tools = make_tools(texts, markets, web),
          .merge_steps = make_steps(markets),
          .brief = std::bind_front(brief, !web.provider.empty()),
          .dispatch_description = dispatch.at("description"),
          .demand_schema = dispatch.at("demand"),
          .finish_hint = dispatch.at("finish_hint"),
          .may_ask_user = true,
          .state_name = std::string(constraints_tag),
          .memory = memory_policy(yaml_to_json(embedded::shopping_prompt).at("memory"),
                                  markets->lexicon()),
          .turn_context = list_platforms,
          .check_result = check_result,
          .check_answer = with_lexicon(markets->lexicon(), check_answer),
          .fallback = with_lexicon(markets->lexicon(), fallback_answer),
          .data_version = [markets] { return markets->version(); },
          .first_search = FirstSearch{std::string(search_tool), {{"query", "query"}}},
          .forms = reply_forms(!web.provider.empty()),
          .tells_first = true,
          .hidden_members = {"url", std::string(details_key)}};
}

std::string_view prompt_file() {
  return embedded::shopping_prompt;
}

Application application_without_catalog(const std::filesystem::path& data_dir) {
  return application_over(
      std::make_shared<const Markets>(Catalog(std::vector<Item>(), load_lexicon(data_dir))));
}

std::shared_ptr<const Provider> rules_provider() {
  return rules_provider(std::filesystem::path());
}

std::shared_ptr<const Provider> rules_provider(const std::filesystem::path& data_dir) {
  return text_only_provider(with_lexicon(load_lexicon(data_dir), rules::reply), "rules");
}

}  // namespace tine::shop
