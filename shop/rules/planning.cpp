#include "shop/constraints/constraints.hpp"
#include "shop/evidence.hpp"
#include "shop/rules/grammar.hpp"
#include "shop/rules/rules.hpp"
#include "tine/stand_in.hpp"

namespace tine::shop::rules {
namespace {

/// With more shops than this, one executor searches them all.
constexpr std::size_t max_platform_forks = 12;

/// The user's message, taken apart.
struct Utterance {
  Utterance(const Lexicon& known_words, const History& whole, const Json& known_names)
      : lexicon(known_words), history(whole), names(known_names.begin(), known_names.end()) {
    // "15 inch" is about the last search, if that was an open one.
    if (last_searches.empty() || !last_searches[0].contains("query")) request.wish.clear();
    if (request.wish.empty()) return;
    request.sought.clear();
    std::erase_if(request.ignored, [&](auto& left) { return contains(left, request.wish); });
  }

  bool refuses(std::string_view maker) const {
    return any_of(remarks.stances, [&](const Stance& stance) {
      return stance.polarity == Polarity::unwanted && stance.trait.attribute == "brand" &&
             stance.trait.value == normalised(maker);
    });
  }

  const Lexicon& lexicon;
  const History& history;
  Texts names;
  const std::string& message = history.back().content;
  std::string words{words_after_tags(message)};
  Voice say{words};
  Texts platforms = read_tag(message, platforms_tag).value_or(Json::array());
  Constraints held = Constraints::from_json(read_tag(message, constraints_tag).value_or(Json()));
  Remarks remarks =
      read_stances(words.size() > max_request_bytes ? "" : hide_names(words, names), lexicon);
  Request request = parse_request(remarks.rest, platforms, lexicon, names);
  Json last_searches = last_searches_in(history);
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

Json new_demands(const Utterance& said, const std::vector<Sought>& all) {
  Json demands = Json::array();
  for (const Sought& sought : all) {
    Json demand{{"task", sought.phrase}};
    const bool is_open = sought.target_name.empty();
    const char* as_name = said.request.wants_cheaper ? "cheaper_than" : "target_name";
    demand[is_open ? "query" : as_name] = is_open ? sought.phrase : sought.target_name;
    if (!sought.category.empty()) demand["expected_category"] = sought.category;
    Texts platforms = said.request.platforms;
    if (platforms.empty() && is_open && said.platforms.size() <= max_platform_forks)
      platforms = said.platforms;
    if (platforms.empty()) platforms.emplace_back();
    for (const auto& shop : platforms) demands.push_back(with_filters(demand, said.request, shop));
  }
  return demands;
}

/// The query with the new wish, and without the maker or the size that the user now replaces.
std::string requeried(std::string query, const Utterance& said) {
  const Terms wishes = Reading(said.request.wish, said.lexicon).terms;
  const Reading reading(query, said.lexicon);
  for (const Term& term : reversed(reading.terms)) {
    const std::string_view word = reading.written(term, query);
    const auto replaces_it = [&](const Term& wish) {
      return wish.role == Role::measure && wish.answers_same_question(term);
    };
    if (any_of(wishes, replaces_it) || said.refuses(word) ||
        (term.role == Role::brand && !said.request.brand.empty()))
      query.erase(reading.begin_of(term), word.size());
  }
  query.erase(query.find_last_not_of(", ") + 1);
  return std::string(trim(query)) + (wishes.empty() ? "" : ", " + said.request.wish);
}

/// The last search with the new filters, and without the colours and materials now spoken of.
Json refined_demands(const Utterance& said) {
  Json demands = said.last_searches;
  Json refined = Json::array();
  const Texts& shops = said.request.platforms;
  // Forgetting drops the earlier calls from the history, but the category is still known.
  const std::string& kind = said.held.category;
  if (demands.empty() && contains(said.message, shown_items_tag) && !kind.empty())
    demands = new_demands(said, {{.phrase = kind, .category = kind}});
  for (Json& demand : demands) {
    std::string task = normalised(text_member(demand, "task"));
    for (auto hits = find_traits(task); const TraitHit& hit : reversed(hits)) {
      const auto changes_it = [&](const Stance& stance) {
        return stance.trait.overlaps(*hit.trait) ||
               (stance.polarity == Polarity::wanted && is_exclusive(hit.trait->attribute) &&
                stance.trait.attribute == hit.trait->attribute);
      };
      if (none_of(said.remarks.stances, changes_it)) continue;
      task.erase(hit.begin, hit.end - hit.begin);
      if (!trim(task).empty()) demand["task"] = trim(task);
    }
    if (said.refuses(text_member(demand, "brand"))) demand.erase("brand");
    if (demand.contains("query"))
      demand["query"] = demand["task"] = requeried(text_member(demand, "task"), said);
    for (const std::string& shop : shops.empty() ? Texts(1) : shops)
      add_once(refined, with_filters(demand, said.request, shop));
  }
  return refined;
}

Json changes_in(const Utterance& said) {
  Json changes = Json::object();
  if (const Request& request = said.request; request.max_price) {
    changes["budget"] = to_json(*request.max_price);
    if (!request.currency.empty()) changes["currency"] = request.currency;
    if (request.sought.size() > 1)
      changes["budget_for"] = request.budget_for.empty() ? "each" : request.budget_for;
  }
  for (const Stance& stance : said.remarks.stances) {
    constexpr std::array polarities{"wanted", "unwanted", "allowed"};
    add_once(changes["add"], Json{{"attribute", stance.trait.attribute},
                                  {"value", stance.trait.value},
                                  {"polarity", polarities.at(static_cast<int>(stance.polarity))},
                                  {"strength", stance.hard ? "hard" : "soft"}});
  }
  return changes;
}

/// The kind of thing that it seeks, or else its own words.
std::string goal_of_demand(const Json& demand, const Lexicon& lexicon) {
  const std::string task = text_member(demand, "task");
  const std::string kind = demand.contains("target_name") ? category_in(task, lexicon) : "";
  return demand.value("expected_category", kind.empty() ? task.substr(0, task.find(',')) : kind);
}

Message after_planning(const Json& plan, const Message& next) {
  return {.calls = {call(planner_tool, plan).calls[0], next.calls[0]}};
}

Message search(const Utterance& said, Json plan, const Json& demands) {
  const Json& first = demands.front();
  const std::string goal = goal_of_demand(first, said.lexicon);
  // Constraints that are to hold for things of several kinds belong to none of them.
  const bool one_goal = all_of(
      demands, [&](const Json& demand) { return goal_of_demand(demand, said.lexicon) == goal; });
  const bool has_state = said.held.budget || !said.held.list.empty() || !said.held.category.empty();
  if (one_goal && (has_state || !plan.empty())) plan["category"] = goal;
  if (!one_goal && !said.held.category.empty()) plan["new_goal"] = true;
  const bool compares = first.contains("target_name") || first.contains("sort");
  plan["tasks"] = {compares ? "price_compare" : "recommend"};
  const Extras& extras = said.request;
  if (extras.evaluation) plan["tasks"].push_back("evaluate");
  if (extras.shipping) plan["tasks"].push_back("shipping");
  if (!extras.destination.empty()) plan["destination"] = extras.destination;
  return after_planning(plan, call(dispatch_tool, {{"demands", demands}}));
}

Message forget(const Utterance& said) {
  Message reply;
  for (const Stance& stance : said.remarks.stances)
    append(reply.calls, call(forget_tool, {{"key", stance.trait.value}}).calls);
  return reply;
}

Message recite(const Utterance& said) {
  const Json memory = read_tag(said.history.messages()[0]->content, memory_tag).value_or(nullptr);
  Texts texts;
  for (const Json& entry : member(memory, "entries")) texts.push_back(text_member(entry, "text"));
  if (texts.empty()) return chat(said.say("I remember no preference of yours."));
  return chat(said.say("I remember: {}.", joined(texts, "; ")));
}

/// Looking at one card of a list does not replace the list.
Items last_list(const History& history) {
  Items list;
  for (const Message* message : history.messages()) {
    if (message->role != tine::Role::user) continue;
    const auto shown = cards_in(*message);
    const bool is_close_up = shown.size() == 1 && contains(list, shown[0].id, &Item::id);
    if (!is_close_up) list = shown;
  }
  return list;
}

Message point_at(const std::vector<int>& references, const Utterance& said) {
  const Items list = last_list(said.history);
  ItemList meant;
  if (references.empty()) meant.add(list);
  for (const int place : references) {
    Items ordered = list;
    if (place == cheapest_card) sort_by_price(ordered);
    std::size_t position = place == cheapest_card ? 1 : place;
    if (place == last_card) position = list.size();
    if (position == 0 || position > list.size())
      return chat(said.say("I have not shown such an item in this session."));
    meant.add({ordered[position - 1]});
  }
  if (const Extras& extras = said.request; extras.shipping) {
    Json arguments{{"item_ids", Json::array()}};
    for (const Item& item : meant.items()) {
      if (item.source != "web") arguments["item_ids"].push_back(item.id);
    }
    const auto& place = extras.destination.empty() ? said.held.destination : extras.destination;
    if (!place.empty()) arguments["destination"] = place;
    return call(shipping_tool, arguments);
  }
  const auto groups = as_compared(meant.items(), said.history, said.lexicon);
  return show(plain_summary({}, groups, {}, said.say));
}

Message not_understood(Voice say) {
  return chat(
      say("I did not understand that. I am a set of offline rules, not a language model. Try "
          "\"find a water bottle\", \"cheapest headphones\" or \"what can you do?\"."));
}

/// The reply to a message that asks for no search, if it is one.
std::optional<Message> small_talk(const Utterance& said) {
  if (said.words.size() > max_request_bytes)
    return chat(
        said.say("I did not understand that: it is too long for the offline rules. Ask in a few "
                 "sentences."));
  if (wording("asks_for_memory").occurs_in(said.words)) return recite(said);
  if (wording("asks_for_help").occurs_in(said.words))
    return chat(
        said.say("I am a set of offline rules that searches the shops' catalogues. I can find a "
                 "product by its name or by a description, compare prices, keep to a budget, leave "
                 "out a material, work out shipping, and remember what you like. Try \"find a "
                 "steel water bottle\", \"compare A and B\" or \"I hate plastic\"."));
  if (wants_forgetting(said.words))
    return said.remarks.stances.empty() ? not_understood(said.say) : forget(said);
  const std::string& place = said.request.unknown_place;
  if (place.empty()) return std::nullopt;
  return chat(
      said.say("I know no country called \"{}\", so I cannot work out shipping to it. Ask again "
               "with a country, as in \"shipped to Germany\".",
               place));
}

/// Whether the grammar alone can be trusted: in a short request, each thing sought has a model code
/// or only words that describe.
bool is_obvious(const Utterance& said) {
  constexpr std::size_t few_words = 14;
  const Request& request = said.request;
  const auto is_clear = [&](const Sought& sought) {
    const Terms terms = Reading(sought.phrase, said.lexicon).terms;
    const auto has = [&](Role role) { return contains(terms, role, &Term::role); };
    return terms.size() < 5 && (sought.target_name.empty() ? !has(Role::word) : has(Role::code));
  };
  const bool is_list = request.sought.size() > 1;
  return request.ignored.empty() && said.remarks.unread.empty() &&
         all_of(request.sought, is_clear) &&
         (is_list ? all_of(request.sought, &Sought::is_named) &&
                        (contains(fold(said.words), "compare") || said.say.is_chinese)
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
    if (said.remarks.shoe_size) return chat(said.say("Noted."));
    if (is_pleasantry(said.words)) return chat(said.say("Glad to help."));
    if (!request.asks && !request.shipping) return not_understood(said.say);
    return call(ask_tool, {{"question", said.say("Which product do you mean?")}});
  }
  // "I never wear leather shoes" says nothing about the backpacks that were shown.
  const auto has_scope = [](const Stance& stance) { return !stance.scope.empty(); };
  if (auto* one = first_that(said.remarks.stances, has_scope)) changes["category"] = one->scope;
  if (!demands.empty() && !changes.contains("category")) return search(said, changes, demands);
  return after_planning(changes, chat(said.say("Noted. What are you looking for?") +
                                      left_out(said.lexicon, said.history, said.names)));
}

}  // namespace

Message open_turn(const Lexicon& lexicon, const History& history, const Json& names) {
  const Utterance said(lexicon, history, names);
  const Request& request = said.request;
  if (auto reply = small_talk(said)) return *reply;
  Json changes = changes_in(said);
  const bool names_a_product =
      any_of(request.sought, [](auto& one) { return !one.category.empty() || one.is_named(); });
  const std::vector<int> places = parse_references(said.words);
  const bool points = (!places.empty() || (request.shipping && !last_list(history).empty())) &&
                      !names_a_product && changes.empty();
  // "The First" may be part of a title, but only in a long message.
  constexpr std::size_t longest_pointer = 8;
  if (names.is_null() && !is_obvious(said) &&
      (!points || (request.asks && split_words(said.words).size() > longest_pointer))) {
    if (const auto phrases = possible_names(said.words); !phrases.empty())
      return call(planner_tool, {{"phrases", phrases}});
  }
  if (points) return request.platforms.empty() ? point_at(places, said) : not_understood(said.say);
  if (request.sought.empty()) return follow_up(said, std::move(changes));
  if (!request.insight || !request.sought[0].target_name.empty())
    return search(said, changes, new_demands(said, request.sought));
  Message insights;
  for (const Sought& sought : request.sought) {
    Json arguments{{"category", sought.phrase}};
    if (!request.platforms.empty()) arguments["platform"] = request.platforms.front();
    append(insights.calls, call(insight_tool, arguments).calls);
  }
  return insights;
}

std::string left_out(const Lexicon& lexicon, const History& history, const Json& names) {
  const Utterance said(lexicon, history, names);
  Texts words = said.request.ignored;
  if (!said.remarks.unread.empty()) words.emplace_back(trim(said.remarks.unread));
  if (words.empty()) return "";
  // Braces would be taken for a formula.
  std::string quoted = one_line(joined(words, " … "));
  std::erase_if(quoted, [](char c) { return c == '{' || c == '}'; });
  return said.say("\nI did not understand, and left out: \"{}\"", quoted);
}

Message show(const Summary& summary) {
  const Texts ids = mapped(summary.items, &Item::id);
  return call(summary_tool, {{"text", summary.text}, {"item_ids", ids}});
}

}  // namespace tine::shop::rules
