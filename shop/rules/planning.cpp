#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "shop/catalog/grouping.hpp"
#include "shop/catalog/kinds.hpp"
#include "shop/constraints/constraints.hpp"
#include "shop/evidence.hpp"
#include "shop/rules/grammar.hpp"
#include "shop/rules/rules.hpp"
#include "tine/parts.hpp"
#include "tine/phrases.hpp"
#include "tine/stand_in.hpp"
#include "tine/text.hpp"

namespace tine::shop::rules {
namespace {

/// With more shops than this, one executor searches them all.
constexpr std::size_t max_platform_forks = 12;

/// The user's message, taken apart.
struct Utterance {
  Utterance(const Lexicon& known_words, const History& whole, const Json& known_names)
      : lexicon(known_words),
        history(whole),
        words(words_after_tags(whole.back().content)),
        language(language_of(words)),
        platforms(read_tag(whole.back().content, platforms_tag).value_or(Json::array())),
        constraints(Constraints::from_json(
            read_tag(whole.back().content, constraints_tag).value_or(nullptr))),
        names(known_names.begin(), known_names.end()),
        remarks(read_stances(words.size() > max_request_bytes ? "" : hide_names(words, names),
                             lexicon)),
        request(parse_request(remarks.rest, platforms, lexicon, names)),
        last_searches(last_searches_in(history)) {
    // "15 inch" is about the last search, if that was an open one.
    if (last_searches.empty() || !last_searches[0].contains("query")) request.wish.clear();
    if (request.wish.empty()) return;
    request.sought.clear();
    std::erase_if(request.ignored, [&](const std::string& left) {
      return left.find(request.wish) != std::string::npos;
    });
  }

  bool refuses(std::string_view maker) const {
    return std::ranges::any_of(remarks.stances, [&](const Stance& stance) {
      return stance.polarity == Polarity::unwanted && stance.trait.attribute == "brand" &&
             stance.trait.value == normalised(maker);
    });
  }

  const Lexicon& lexicon;
  const History& history;
  std::string words;
  Language language;
  std::vector<std::string> platforms;
  Constraints constraints;
  std::vector<std::string> names;
  Remarks remarks;
  Request request;
  Json last_searches;
};

/// Adds the request's filters to a demand.
Json with_filters(Json demand, const Request& request, const std::string& platform) {
  if (!platform.empty()) demand["platform"] = platform;
  if (!request.brand.empty()) demand["brand"] = request.brand;
  if (request.min_price) demand["min_price"] = to_json(*request.min_price);
  if (request.min_price && !request.currency.empty()) demand["currency"] = request.currency;
  if (request.cheapest) demand["sort"] = "price";
  if (request.min_rating) demand["min_rating"] = *request.min_rating;
  if (request.in_stock) demand["in_stock"] = true;
  return demand;
}

Json new_demands(const Utterance& said) {
  Json demands = Json::array();
  for (const Sought& sought : said.request.sought) {
    Json demand{{"task", sought.phrase}};
    const bool is_open = sought.target_name.empty();
    demand[is_open                          ? "query"
           : said.request.wants_alternative ? "cheaper_than"
                                            : "target_name"] =
        is_open ? sought.phrase : sought.target_name;
    if (!sought.category.empty()) demand["expected_category"] = sought.category;
    std::vector<std::string> platforms = said.request.platforms;
    if (platforms.empty() && is_open && said.platforms.size() <= max_platform_forks)
      platforms = said.platforms;
    if (platforms.empty()) platforms.emplace_back();
    for (const std::string& platform : platforms)
      demands.push_back(with_filters(demand, said.request, platform));
  }
  return demands;
}

/// The query with the new wish, and without the maker or the size that the user now replaces.
std::string requeried(std::string query, const Utterance& said) {
  const std::vector<Term> wishes = Reading(said.request.wish, said.lexicon).terms;
  const Reading reading(query, said.lexicon);
  for (const Term& term : std::views::reverse(reading.terms)) {
    const std::size_t begin = reading.tokens[term.first_token].begin;
    const std::string_view word = reading.written(term, query);
    const auto replaces_it = [&](const Term& wish) {
      return wish.role == Role::measure && wish.answers_same_question(term);
    };
    if (std::ranges::any_of(wishes, replaces_it) || said.refuses(word) ||
        (term.role == Role::brand && !said.request.brand.empty()))
      query.erase(begin, word.size());
  }
  query.erase(query.find_last_not_of(", ") + 1);
  return std::string(trim(query)) + (wishes.empty() ? "" : ", " + said.request.wish);
}

/// The last search again with the new filters, and without the colours and materials that the user
/// now speaks of.
Json refined_demands(const Utterance& said) {
  Json demands = said.last_searches;
  // Forgetting drops the earlier calls from the history, but the category is still known.
  if (demands.empty() && said.history.back().content.find(shown_items_tag) != std::string::npos &&
      !said.constraints.category.empty()) {
    Utterance again = said;
    again.request.sought = {
        {.phrase = said.constraints.category, .category = said.constraints.category}};
    demands = new_demands(again);
  }
  for (Json& demand : demands) {
    std::string task = normalised(text_member(demand, "task"));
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
    if (said.refuses(text_member(demand, "brand"))) demand.erase("brand");
    if (demand.contains("query"))
      demand["query"] = demand["task"] = requeried(text_member(demand, "task"), said);
  }
  Json refined = Json::array();
  for (const Json& demand : demands) {
    for (const std::string& platform :
         said.request.platforms.empty() ? std::vector<std::string>(1) : said.request.platforms) {
      Json next = with_filters(demand, said.request, platform);
      if (std::count(refined.begin(), refined.end(), next) == 0) refined.push_back(std::move(next));
    }
  }
  return refined;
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
    Json& added = changes["add"];
    const Json change{{"attribute", stance.trait.attribute},
                      {"value", stance.trait.value},
                      {"polarity", stance.polarity == Polarity::allowed ? "allowed" : polarity},
                      {"strength", stance.hard ? "hard" : "soft"}};
    if (std::count(added.begin(), added.end(), change) == 0) added.push_back(change);
  }
  return changes;
}

/// The kind of thing that it seeks, or else its own words.
std::string goal_of_demand(const Json& demand, const Lexicon& lexicon) {
  const std::string task = text_member(demand, "task");
  return demand.value("expected_category",
                      demand.contains("target_name") && kind_named(task, lexicon) != nullptr
                          ? category_in(task, lexicon)
                          : task.substr(0, task.find(',')));
}

Message search(const Utterance& said, Json plan, const Json& demands) {
  const Json& first = demands.front();
  const std::string goal = goal_of_demand(first, said.lexicon);
  // Constraints that are to hold for things of several kinds belong to none of them.
  const bool one_goal = std::ranges::all_of(
      demands, [&](const Json& demand) { return goal_of_demand(demand, said.lexicon) == goal; });
  const bool has_state = said.constraints.budget || !said.constraints.list.empty() ||
                         !said.constraints.category.empty();
  if (one_goal && (has_state || !plan.empty())) plan["category"] = goal;
  if (!one_goal && !said.constraints.category.empty()) plan["new_goal"] = true;
  const bool compares = first.contains("target_name") || first.contains("sort");
  plan["tasks"] = {compares ? "price_compare" : "recommend"};
  const Extras& extras = said.request;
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
      read_tag(said.history.messages().front()->content, memory_tag).value_or(nullptr);
  std::vector<std::string> texts;
  for (const Json& entry : member(remembered, "entries")) {
    texts.push_back(text_member(entry, "text"));
  }
  if (texts.empty()) {
    return say(said.language, "I remember no preference of yours.", "我没有记住你的任何偏好。");
  }
  const std::string list = joined(texts, "; ");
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

Message point_at(const std::vector<int>& references, const Utterance& said) {
  const std::vector<Item> list = last_list(said.history);
  ItemList meant;
  if (references.empty()) meant.add(list);
  for (const int place : references) {
    std::vector<Item> ordered = list;
    if (place == cheapest_card) sort_by_price(ordered);
    const std::size_t position = place == last_card       ? list.size()
                                 : place == cheapest_card ? 1
                                                          : place;
    if (position == 0 || position > list.size()) {
      return say(said.language, "I have not shown such an item in this session.",
                 "本次会话中没有展示过这件商品。");
    }
    meant.add({ordered[position - 1]});
  }
  if (const Extras& extras = said.request; extras.shipping) {
    Json arguments{{"item_ids", Json::array()}};
    for (const Item& item : meant.items()) {
      if (item.source != "web") arguments["item_ids"].push_back(item.id);
    }
    const std::string& destination =
        extras.destination.empty() ? said.constraints.destination : extras.destination;
    if (!destination.empty()) arguments["destination"] = destination;
    return call(shipping_tool, arguments);
  }
  return show(
      plain_summary({}, as_compared(meant.items(), said.history, said.lexicon), {}, said.language));
}

Message not_understood(Language language) {
  return say(language,
             "I did not understand that. I am a set of offline rules, not a language model. Try "
             "\"find a water bottle\", \"cheapest headphones\" or \"what can you do?\".",
             "我没有理解这个请求。我是离线规则，不是语言模型。可以试试“找水杯”、“最便宜的耳机”或“你"
             "能做什么？”。");
}

/// The reply to a message that asks for no search, if it is one.
std::optional<Message> small_talk(const Utterance& said) {
  static const Pattern asks_for_memory(
      R"(what do you (?:remember|know) about me|你记得我?(?:什么|哪些))");
  static const Pattern asks_for_help(
      R"(^\W*(?:(?:hi|hello)\W+)?(?:help|what (?:else )?can you (?:do|help(?: me)? with)(?: for me)?|what do you do|how does this work|who are you|你(?:能|会|可以)做什么|帮助)\W*$)");
  if (said.words.size() > max_request_bytes) {
    return say(
        said.language,
        "I did not understand that: it is too long for the offline rules. Ask in a few sentences.",
        "请求太长，离线规则无法理解。请用几句话来问。");
  }
  if (asks_for_memory.occurs_in(said.words)) return recite(said);
  if (asks_for_help.occurs_in(said.words)) {
    return say(
        said.language,
        "I am a set of offline rules that searches the shops' catalogues. I can find a product by "
        "its name "
        "or by a description, compare prices, keep to a budget, leave out a material, work out "
        "shipping, and "
        "remember what you like. Try \"find a steel water bottle\", \"compare A and B\" or \"I "
        "hate plastic\".",
        "我是搜索商品库的离线规则。我可以按名称或描述找商品、比价、遵守预算、排除材质、计算运费，"
        "并记住你的喜好。可以试试“找不锈钢水杯”、“比较 A 和 B”或“我讨厌塑料”。");
  }
  if (wants_forgetting(said.words))
    return said.remarks.stances.empty() ? not_understood(said.language) : forget(said);
  const std::string& place = said.request.unknown_place;
  if (place.empty()) return std::nullopt;
  return say(
      said.language,
      fmt::format("I know no country called \"{}\", so I cannot work out shipping to it. Ask "
                  "again with a country, as in \"shipped to Germany\".",
                  place),
      fmt::format("我不知道“{}”是哪个国家，无法计算运费。请写明国家再问一次，例如“寄到德国”。",
                  place));
}

/// Whether the grammar alone can be trusted: in a short request, each thing sought has a model code
/// or only words that describe.
bool is_obvious(const Utterance& said) {
  constexpr std::size_t few_words = 14;
  const Request& request = said.request;
  const auto is_clear = [&](const Sought& sought) {
    const std::vector<Term> terms = Reading(sought.phrase, said.lexicon).terms;
    const auto has = [&](Role role) { return std::ranges::count(terms, role, &Term::role) > 0; };
    return terms.size() < 5 && (sought.target_name.empty() ? !has(Role::word) : has(Role::code));
  };
  const auto is_named = [](const Sought& sought) { return !sought.target_name.empty(); };
  const bool is_list = request.sought.size() > 1;
  return request.ignored.empty() && said.remarks.unread.empty() &&
         std::ranges::all_of(request.sought, is_clear) &&
         (is_list ? std::ranges::all_of(request.sought, is_named) &&
                        (fold(said.words).find("compare") != std::string::npos ||
                         said.language == Language::chinese)
                  : split_words(said.words).size() <= few_words);
}

/// For a message that names no product.
Message follow_up(const Utterance& said, Json changes) {
  const Request& request = said.request;
  const Json demands = refined_demands(said);
  const bool has_filter =
      !request.brand.empty() || !request.wish.empty() || !request.platforms.empty() ||
      request.cheapest || request.min_price || request.min_rating || request.in_stock ||
      (request.evaluation && !demands.empty() && demands[0].contains("target_name"));
  if (changes.empty() && (!has_filter || demands.empty() || !request.ignored.empty())) {
    if (said.remarks.shoe_size) return say(said.language, "Noted.", "记下了。");
    if (is_pleasantry(said.words)) return say(said.language, "Glad to help.", "很高兴能帮到你。");
    if (!request.asks && !request.shipping) return not_understood(said.language);
    return call(
        ask_tool,
        {{"question", Phrase{"Which product do you mean?", "你想找什么商品？"}(said.language)}});
  }
  // "I never wear leather shoes" says nothing about the backpacks that were shown.
  const auto scoped = std::ranges::find_if(
      said.remarks.stances, [](const Stance& stance) { return !stance.scope.empty(); });
  if (scoped != said.remarks.stances.end()) changes["category"] = scoped->scope;
  if (!demands.empty() && !changes.contains("category")) return search(said, changes, demands);
  const std::string text =
      Phrase{"Noted. What are you looking for?", "记下了。你想找什么？"}(said.language);
  return {.calls = {tool_call(planner_tool, changes),
                    tool_call(chat_tool, {{"text", text + left_out(said.lexicon, said.history,
                                                                   said.names)}})}};
}

}  // namespace

Message open_turn(const Lexicon& lexicon, const History& history, const Json& names) {
  const Utterance said(lexicon, history, names);
  const Request& request = said.request;
  if (auto reply = small_talk(said)) return *reply;
  Json changes = changes_in(said);
  const bool names_a_product = std::ranges::any_of(request.sought, [](const Sought& sought) {
    return !sought.category.empty() || !sought.target_name.empty();
  });
  const std::vector<int> references = parse_references(said.words);
  const bool points = (!references.empty() || (request.shipping && !last_list(history).empty())) &&
                      !names_a_product && changes.empty();
  // "The First" may be part of a title, but only in a long message.
  constexpr std::size_t longest_pointer = 8;
  if (names.is_null() && !is_obvious(said) &&
      (!points || (request.asks && split_words(said.words).size() > longest_pointer))) {
    if (const auto phrases = possible_names(said.words); !phrases.empty())
      return call(planner_tool, {{"phrases", phrases}});
  }
  if (points)
    return request.platforms.empty() ? point_at(references, said) : not_understood(said.language);
  if (request.sought.empty()) return follow_up(said, std::move(changes));
  if (!request.insight || !request.sought[0].target_name.empty())
    return search(said, changes, new_demands(said));
  Message insights;
  for (const Sought& sought : request.sought) {
    Json arguments{{"category", sought.phrase}};
    if (!request.platforms.empty()) arguments["platform"] = request.platforms.front();
    insights.calls.push_back(tool_call(insight_tool, arguments));
  }
  return insights;
}

std::string left_out(const Lexicon& lexicon, const History& history, const Json& names) {
  const Utterance said(lexicon, history, names);
  std::vector<std::string> words = said.request.ignored;
  if (!said.remarks.unread.empty()) words.emplace_back(trim(said.remarks.unread));
  if (words.empty()) return "";
  // Braces would be taken for a formula.
  std::string quoted = one_line(joined(words, " … "));
  std::erase_if(quoted, [](char c) { return c == '{' || c == '}'; });
  return Phrase{"\nI did not understand, and left out: \"{}\"", "\n没有理解，已忽略：“{}”"}(
      said.language, quoted);
}

Message show(const Summary& summary) {
  Json ids = Json::array();
  for (const Item& item : summary.items) ids.push_back(item.id);
  return call(summary_tool, {{"text", summary.text}, {"item_ids", ids}});
}

}  // namespace tine::shop::rules
