#include "shop/application.hpp"

#include "shop/constraints/constraints.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"
#include "shop/rules/rules.hpp"
#include "tine/stand_in.hpp"

namespace tine::shop {
namespace {

/// Runs `work(market, arguments...)` on the market as it is at that moment.
auto on_market(const SharedMarkets& markets, auto work) {
  return [markets, work](auto&&... arguments) { return work(*markets->current(), arguments...); };
}

/// Runs `work(lexicon, arguments...)`.
auto with_lexicon(const SharedLexicon& lexicon, auto work) {
  return [lexicon, work](const auto&... arguments) { return work(*lexicon, arguments...); };
}

Json compare_named(const Market& market, const Json& arguments, const ToolContext& context) {
  const auto items = named_items(market, member(arguments, "item_ids"), context.history);
  return comparison_json(group_offers(items, market.catalog.index()));
}

Json ship_named(const Market& market, const Json& arguments, const ToolContext& context) {
  const auto items = named_items(market, member(arguments, "item_ids"), context.history);
  return landed_costs(market, items, text_member(arguments, "destination"));
}

Json look_into(const Market& market, const Json& asked, const ToolContext& /*context*/) {
  return category_insight(market, text_member(asked, "category"), text_member(asked, "platform"));
}

std::vector<Tool> make_tools(const Json& texts, const SharedMarkets& markets, const auto& web) {
  std::vector<Tool> tools;
  const auto add = [&](std::string_view name, Tool tool) {
    tool.name = name;
    tool.description = texts.at(name).at("description");
    tool.parameters = texts.at(name).at("parameters");
    tools.push_back(std::move(tool));
  };
  add(planner_tool, {.plan = on_market(markets, plan)});
  add(search_tool, {.read_only = true, .is_search = true});
  if (Tool& search = tools.back(); markets->options().sources.empty()) {
    search.run = on_market(markets, [](const auto&... all) { return item_search(all...); });
  } else {
    search.description += ' ' + text_member(texts.at(search_tool), "with_sources");
    search.run_async = search_with_sources(markets);
  }
  for (const auto& [name, run] : {std::pair(details_tool, &item_details),
                                  {compare_tool, compare_named},
                                  {shipping_tool, ship_named},
                                  {insight_tool, look_into}})
    add(name, {.run = on_market(markets, run), .callers = Callers::main_agent, .read_only = true});
  add(summary_tool, {.ends_turn = true});
  add(chat_tool, {.ends_turn = true});
  if (web.provider.empty()) return tools;
  const auto run = std::bind_front(web_search, open_web_search(web), markets->lexicon());
  add(web_tool, {.run = run, .callers = Callers::executors, .read_only = true, .is_search = true});
  return tools;
}

std::vector<MergeStep> make_steps(const SharedMarkets& markets) {
  const auto compare = [](const Market& market, const TurnView& turn) {
    std::map<std::string, int> found_as;
    for (const Fork& fork : turn.forks) {
      for (const Item& offer : offers_of(fork)) {
        if (offer.doubt.empty() && is_named(*fork.demand)) found_as[offer.id] = fork.index;
      }
    }
    return comparison_json(group_offers(items_of(turn.forks), market.catalog.index(), found_as));
  };
  const auto ship = [](const Market& market, const TurnView& turn) {
    return landed_costs(market, items_of(turn.forks), text_member(*turn.state, "destination"));
  };
  const auto step = [&](std::string_view name, auto work, const Texts& tasks, bool by_default) {
    return MergeStep{.name = std::string(name),
                     .run = on_market(markets, work),
                     .tasks = tasks,
                     .by_default = by_default};
  };
  return {step(compare_tool, compare, {"price_compare", "shipping"}, true),
          step(shipping_tool, ship, {"shipping"}, false),
          step(insight_tool, evaluate, {"evaluate"}, false),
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

MemoryPolicy memory_policy(const SharedLexicon& lexicon) {
  const Json texts = yaml_to_json(embedded::shopping_prompt).at("memory");
  const auto subject_of = [](const std::string& word) {
    const Trait* one = known_trait(word);
    return one ? std::optional(Subject{one->attribute, one->value, one->words}) : std::nullopt;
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
          .memory = memory_policy(markets->lexicon()),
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

Application application_without_catalog(const fs::path& data_dir) {
  return application_over(std::make_shared<Markets>(Catalog(Items(), load_lexicon(data_dir))));
}

std::shared_ptr<const Provider> rules_provider() {
  return rules_provider(fs::path());
}

std::shared_ptr<const Provider> rules_provider(const fs::path& data_dir) {
  return text_only_provider(with_lexicon(load_lexicon(data_dir), rules::reply), "rules");
}

}  // namespace tine::shop
