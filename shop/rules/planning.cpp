#include "shop/rules/planning.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "memory/phrases.hpp"
#include "memory/recall.hpp"
#include "protocols/blueprint.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "shop/catalog/grouping.hpp"
#include "shop/catalog/vocabulary.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/evidence.hpp"
#include "shop/pattern.hpp"
#include "shop/rules/grammar.hpp"
#include "shop/rules/replies.hpp"

namespace tine::shop::rules {
namespace {

/// With more shops than this, one executor searches them all.
constexpr std::size_t max_platform_forks = 12;

/// The user's message, taken apart.
struct Utterance {
  explicit Utterance(const History& whole)
      : history(whole),
        words(words_after_tags(whole.back().content)),
        language(language_of(words)),
        platforms(read_tag(whole.back().content, platforms_tag).value_or(Json::array())),
        constraints(Constraints::from_json(
            read_tag(whole.back().content, constraints_tag).value_or(nullptr))),
        remarks(read_stances(words)),
        request(parse_request(remarks.rest, platforms)) {}

  const History& history;
  std::string words;
  Language language;
  std::vector<std::string> platforms;
  Constraints constraints;
  Remarks remarks;
  Request request;
};

Json make_demand(const Request& request, const Sought& sought, const std::string& platform) {
  Json demand{{"task", sought.phrase}};
  if (!platform.empty()) demand["platform"] = platform;
  if (sought.target_name.empty()) {
    demand["query"] = sought.phrase;
  } else {
    demand[request.wants_alternative ? "cheaper_than" : "target_name"] = sought.target_name;
  }
  if (!sought.category.empty()) demand["expected_category"] = sought.category;
  if (request.min_price) demand["min_price"] = to_json(*request.min_price);
  if (request.min_price && !request.currency.empty()) demand["currency"] = request.currency;
  if (request.cheapest) demand["sort"] = "price";
  if (request.extras.min_rating) demand["min_rating"] = *request.extras.min_rating;
  if (request.extras.in_stock) demand["in_stock"] = true;
  return demand;
}

Json new_demands(const Utterance& said) {
  Json demands = Json::array();
  for (const Sought& sought : said.request.sought) {
    std::vector<std::string> platforms = said.request.platforms;
    if (platforms.empty() && sought.target_name.empty() &&
        said.platforms.size() <= max_platform_forks) {
      platforms = said.platforms;
    }
    if (platforms.empty()) platforms.emplace_back();
    for (const std::string& platform : platforms) {
      demands.push_back(make_demand(said.request, sought, platform));
    }
  }
  return demands;
}

/// The last search again, without the colours and materials that the user now speaks of.
Json refined_demands(const Utterance& said) {
  Json demands = Json::array();
  for (const Message* message : said.history.messages()) {
    for (const ToolCall& call : message->calls) {
      if (call.name == dispatch_tool) {
        demands = member(parse_json(call.arguments).value_or(nullptr), "demands");
      }
    }
  }
  // Forgetting drops the earlier calls from the history, but the category is still known.
  if (demands.empty() && said.history.back().content.find(shown_items_tag) != std::string::npos &&
      !said.constraints.category.empty()) {
    Utterance again = said;
    again.request.sought = {
        {.phrase = said.constraints.category, .category = said.constraints.category}};
    demands = new_demands(again);
  }
  for (Json& demand : demands) {
    std::string task = memory::normalised(text_member(demand, "task"));
    for (auto hits = find_traits(task); const TraitHit& hit : std::views::reverse(hits)) {
      const auto changes_it = [&](const Stance& stance) {
        return stance.trait.overlaps(*hit.trait) ||
               (stance.polarity == Polarity::wanted && is_exclusive(hit.trait->attribute) &&
                stance.trait.attribute == hit.trait->attribute);
      };
      if (std::ranges::none_of(said.remarks.stances, changes_it)) continue;
      task.erase(hit.begin, hit.end - hit.begin);
      if (!trim(task).empty()) demand["task"] = trim(task);
    }
    if (demand.contains("query")) demand["query"] = demand["task"];
  }
  return demands;
}

Json changes_in(const Utterance& said) {
  Json changes = Json::object();
  if (said.request.max_price) changes["budget"] = to_json(*said.request.max_price);
  if (said.request.max_price && !said.request.currency.empty()) {
    changes["currency"] = said.request.currency;
  }
  if (said.request.max_price && said.request.sought.size() > 1)
    changes["budget_for"] = said.request.budget_for.empty() ? "each" : said.request.budget_for;
  for (const Stance& stance : said.remarks.stances) {
    const std::string_view polarity = stance.polarity == Polarity::wanted ? "wanted" : "unwanted";
    changes["add"].push_back(
        {{"attribute", stance.trait.attribute},
         {"value", stance.trait.value},
         {"polarity", stance.polarity == Polarity::allowed ? "allowed" : polarity},
         {"strength", stance.hard ? "hard" : "soft"}});
  }
  return changes;
}

Message search(const Utterance& said, Json plan, const Json& demands) {
  const Json& first = demands.front();
  std::string goal =
      first.value("expected_category", first.value("target_name", first.value("task", "")));
  if (const std::string query = text_member(first, "query");
      !query.empty() && whole_category(query).empty())
    goal = query;
  // Constraints that are to hold for things of several kinds belong to none of them.
  const bool one_goal = std::ranges::all_of(demands, [&](const Json& demand) {
    return member(demand, "expected_category") == member(first, "expected_category");
  });
  const bool has_state = said.constraints.budget || !said.constraints.list.empty() ||
                         !said.constraints.category.empty();
  if (one_goal && (has_state || !plan.empty())) plan["category"] = goal;
  if (!one_goal && !said.constraints.category.empty()) plan["new_goal"] = true;
  const bool compares = first.contains("target_name") || first.contains("sort");
  plan["tasks"] = {compares ? "price_compare" : "recommend"};
  const Extras& extras = said.request.extras;
  if (extras.evaluation) plan["tasks"].push_back("evaluate");
  if (extras.shipping) plan["tasks"].push_back("shipping");
  if (!extras.destination.empty()) plan["destination"] = extras.destination;
  return {
      .calls = {tool_call(planner_tool, plan), tool_call(dispatch_tool, {{"demands", demands}})}};
}

Message forget(const Utterance& said) {
  Message reply;
  for (const Stance& stance : said.remarks.stances) {
    reply.calls.push_back(tool_call(forget_tool, {{"key", stance.trait.value}}));
  }
  return reply;
}

Message recite(const Utterance& said) {
  const Json remembered =
      read_tag(said.history.messages().front()->content, memory::memory_tag).value_or(nullptr);
  std::vector<std::string> texts;
  for (const Json& entry : member(remembered, "entries")) {
    texts.push_back(text_member(entry, "text"));
  }
  if (texts.empty()) {
    return say(said.language, "I remember no preference of yours.", "我没有记住你的任何偏好。");
  }
  const std::string list = fmt::format("{}", fmt::join(texts, "; "));
  return say(said.language, "I remember: " + list + ".", "我记得：" + list + "。");
}

/// Looking at one card of a list does not replace the list.
std::vector<Item> last_list(const History& history) {
  std::vector<Item> list;
  for (const Message* message : history.messages()) {
    if (message->role != tine::Role::user) continue;
    const auto shown = items_from_json(*fact_in(*message, shown_items_tag));
    const bool is_close_up =
        shown.size() == 1 && std::ranges::count(list, shown[0].id, &Item::id) > 0;
    if (!is_close_up) list = shown;
  }
  return list;
}

Message point_at(const std::vector<Reference>& references, const Utterance& said) {
  const std::vector<Item> list = last_list(said.history);
  ItemList meant;
  if (references.empty()) meant.add(list);
  for (const auto& [kind, stated] : references) {
    std::vector<Item> ordered = list;
    if (kind == Reference::Kind::cheapest) sort_by_price(ordered);
    const std::size_t position = kind == Reference::Kind::last ? list.size() : stated;
    if (position == 0 || position > list.size()) {
      return say(said.language, "I have not shown such an item in this session.",
                 "本次会话中没有展示过这件商品。");
    }
    meant.add({ordered[position - 1]});
  }
  if (const Extras& extras = said.request.extras; extras.shipping) {
    Json arguments{{"item_ids", Json::array()}};
    for (const Item& item : meant.items()) {
      if (item.source != "web") arguments["item_ids"].push_back(item.id);
    }
    const std::string& destination =
        extras.destination.empty() ? said.constraints.destination : extras.destination;
    if (!destination.empty()) arguments["destination"] = destination;
    return call(shipping_tool, arguments);
  }
  return show(plain_summary({}, group_offers(meant.items()), {}, said.language));
}

Message not_understood(Language language) {
  return say(language,
             "I did not understand that. I am a set of offline rules, not a language model. Try "
             "\"find a water bottle\", \"cheapest headphones\" or \"compare A and B\".",
             "我没有理解这个请求。我是离线规则，不是语言模型。"
             "可以试试“找水杯”、“最便宜的耳机”或“比较 A 和 B”。");
}

}  // namespace

Message open_turn(const History& history) {
  static const Pattern asks_for_memory(
      R"(what do you (?:remember|know) about me|你记得我?(?:什么|哪些))");
  const Utterance said(history);
  if (asks_for_memory.occurs_in(said.words)) return recite(said);
  if (wants_forgetting(said.words)) {
    return said.remarks.stances.empty() ? not_understood(said.language) : forget(said);
  }
  if (const std::string& place = said.request.extras.unknown_place; !place.empty()) {
    return say(
        said.language,
        fmt::format("I know no country called \"{}\", so I cannot work out shipping to it. Ask "
                    "again with a country, as in \"shipped to Germany\".",
                    place),
        fmt::format("我不知道“{}”是哪个国家，无法计算运费。请写明国家再问一次，例如“寄到德国”。",
                    place));
  }

  Json changes = changes_in(said);
  const bool names_a_product = std::ranges::any_of(said.request.sought, [](const Sought& sought) {
    return !sought.category.empty() || !sought.target_name.empty();
  });
  if (const auto references = parse_references(said.words);
      (!references.empty() || (said.request.extras.shipping && !last_list(history).empty())) &&
      !names_a_product && changes.empty()) {
    return said.request.platforms.empty() ? point_at(references, said)
                                          : not_understood(said.language);
  }

  if (const auto& sought = said.request.sought;
      said.request.extras.insight && !sought.empty() && sought[0].target_name.empty()) {
    Json arguments{{"category", sought[0].phrase}};
    if (!said.request.platforms.empty()) arguments["platform"] = said.request.platforms.front();
    return call(insight_tool, arguments);
  }
  if (!said.request.sought.empty()) return search(said, changes, new_demands(said));
  if (changes.empty()) {
    if (said.remarks.shoe_size) return say(said.language, "Noted.", "记下了。");
    if ((said.request.asks || said.request.extras.shipping) && !is_pleasantry(said.words)) {
      const bool chinese = said.language == Language::chinese;
      return call(ask_tool,
                  {{"question", chinese ? "你想找什么商品？" : "Which product do you mean?"}});
    }
    return is_pleasantry(said.words) ? say(said.language, "Glad to help.", "很高兴能帮到你。")
                                     : not_understood(said.language);
  }
  // "I never wear leather shoes" says nothing about the backpacks that were shown.
  const auto scoped = std::ranges::find_if(
      said.remarks.stances, [](const Stance& stance) { return !stance.scope.empty(); });
  if (scoped != said.remarks.stances.end()) changes["category"] = scoped->scope;
  if (const Json demands = refined_demands(said);
      !demands.empty() && !changes.contains("category")) {
    return search(said, changes, demands);
  }
  Message reply = say(said.language, "Noted. What are you looking for?", "记下了。你想找什么？");
  reply.calls.insert(reply.calls.begin(), tool_call(planner_tool, changes));
  return reply;
}

Message say(Language language, std::string_view english, std::string_view chinese) {
  return call(chat_tool, {{"text", language == Language::chinese ? chinese : english}});
}

Message show(const Summary& summary) {
  Json ids = Json::array();
  for (const Item& item : summary.items) ids.push_back(item.id);
  return call(summary_tool, {{"text", summary.text}, {"item_ids", ids}});
}

}  // namespace tine::shop::rules
