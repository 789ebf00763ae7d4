#include "shop/rules/rules.hpp"

#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"
#include "tine/stand_in.hpp"

namespace tine::shop::rules {
namespace {

constexpr std::size_t candidates_per_shop = 3;

Message execute(const Json& demand, const std::vector<const Message*>& results) {
  const std::string task = text_member(demand, "task");
  if (results.empty()) return call(search_tool, {{"query", task}});
  Json ids = Json::array();
  const bool keeps_few = demand.contains("platform") && !demand.contains("target_name");
  for (const Item& item : items_in(*results.back())) {
    if (!keeps_few || ids.size() < candidates_per_shop) ids.push_back(item.id);
  }
  // What is asked for, without its wishes.
  std::string looser = text_member(demand, "expected_category");
  if (looser.empty()) looser = task.substr(0, std::min(task.find(','), task.find(" for ")));
  const bool can_relax = !demand.contains("target_name") && !demand.contains("cheaper_than") &&
                         fold(looser) != fold(task);
  // Other words would not bring back a shop that is down.
  const bool retries = ids.empty() && results.size() == 1 && reached_a_shop(*data_of(*results[0]));
  if (retries && can_relax) return call(search_tool, {{"query", looser}});
  if (retries && !results[0]->is_error && demand.contains(web_tool))
    return call(web_tool, {{"query", text_member(demand, "target_name")}});
  const char* status = ids.empty() ? "not_found" : "found";
  return {.content = dump_json({{"status", status}, {"item_ids", ids}})};
}

Summary sum_up(const History& history, const Message& dispatch, const Lexicon& lexicon, Voice say) {
  const Json result = *data_of(dispatch);
  if (dispatch.is_error) throw std::runtime_error(text_member(member(result, "error"), "message"));
  std::vector<Fork> forks;
  for (const Json& fork : member(result, "forks")) {
    if (fork.contains("not_needed")) continue;
    Finding finding{.result = Value(member(fork, "result"))};
    using enum ForkStatus;
    for (const ForkStatus status : {not_found, failed, timed_out, cancelled}) {
      if (text_member(fork, "status") == to_string(status)) finding.status = status;
    }
    if (!member(member(fork, "error"), "code").empty()) finding.error = Error{error_in(fork).code};
    const Value demand(member(fork, "demand"));
    forks.push_back({.index = fork.value("index", 0), .demand = demand, .finding = finding});
  }
  Scores scores;
  for (const Json& pick : member(member(result, picker_step), "picks"))
    scores[pick.at("id")] = pick.value("score", 0);
  Items items = items_in(dispatch);
  const Json& removed = member(member(result, picker_step), "removed");
  std::erase_if(items, [&](const Item& item) { return removed.contains(item.id); });
  if (items.empty() && any_of(forks, has_found))
    throw std::runtime_error("the dispatch's result holds no items");
  return plain_summary(forks, as_compared(items, history, lexicon), scores, say);
}

/// The costs themselves are a footnote, which code adds.
Message shipped(const Message& result, const History& history, const Lexicon& lexicon, Voice say) {
  const ItemList known = known_items({.history = history});
  Items items;
  for (const Json costs = *data_of(result); const Json& offer : member(costs, "offers")) {
    if (const Item* item = known.find(text_member(offer, "id"))) items.push_back(*item);
  }
  if (items.empty()) return chat(say("I cannot work out shipping for that."));
  return show(plain_summary({}, as_compared(items, history, lexicon), {}, say));
}

Message confirm_forgetting(const Message& result, Voice say) {
  if (result.is_error) return chat(say("I could not forget that."));
  if (member(*data_of(result), "forgotten").empty()) return chat(say("I had not stored that."));
  return chat(say("Forgotten."));
}

/// The grammar reads one message, so a request and the answer to its question become one.
History with_answer_as_request(const History& history, const Message& request, std::size_t rest) {
  const std::vector<const Message*> messages = history.messages();
  History merged = history;
  while (merged.size() > last_request_at(history)) merged = merged.without_last();
  const std::string answer = as_dialogue(*messages[rest - 1])->content;
  merged = merged.with({tine::Role::user, request.content + ' ' + escape_tags_in_text(answer)});
  for (const Message* later : history.messages(rest)) merged = merged.with(*later);
  return merged;
}

}  // namespace

Message reply(const Lexicon& lexicon, const History& history) {
  if (const auto brief = quoting_brief(history)) return *brief;
  const std::vector<const Message*> messages = history.messages();
  const auto newest = std::find_if(messages.rbegin(), messages.rend(),
                                   [](const Message* message) { return is_request(*message); });
  if (newest == messages.rend()) throw std::runtime_error("the request has no user message");
  const auto answer = find_if(messages.rbegin(), newest, [](const Message* later) {
    return later->tool == ask_tool && !later->is_error;
  });
  if (answer != newest)
    return reply(lexicon,
                 with_answer_as_request(history, **newest, answer.base() - messages.begin()));
  const std::string& request = (*newest)->content;
  const auto results_only = [](const Message* later) { return later->role == tine::Role::tool; };
  auto results = filtered(std::span(newest.base(), messages.end()), results_only);

  if (const auto proposal = curate(lexicon, request)) return *proposal;
  if (const auto demand = read_tag(request, demand_tag)) return execute(*demand, results);
  History asked = history;
  while (!is_request(asked.back())) asked = asked.without_last();
  const Json names = results.empty() ? Json() : member(*data_of(*results.front()), "names");
  if (!names.is_null()) results.erase(results.begin());
  if (results.empty()) return open_turn(lexicon, asked, names);
  const Voice say(words_after_tags(request));
  if (results.front()->tool == forget_tool) return confirm_forgetting(*results.front(), say);
  if (error_code_in(*data_of(*results.back())) == "refused" && results.size() == 2 &&
      results.front()->tool == planner_tool) {
    // The other call was held back to tell of a refused change. The rules have no other plan.
    Message again = open_turn(lexicon, asked, names);
    std::erase_if(again.calls, [](const ToolCall& held) { return held.name == planner_tool; });
    return again;
  }
  if (results.back()->tool == insight_tool && !results.back()->is_error) {
    Texts lines;
    for (const Message* result : results) {
      if (result->tool == insight_tool && !result->is_error)
        lines.push_back(describe_insight(*data_of(*result), say));
    }
    return chat(joined(lines, "\n") + left_out(lexicon, asked, names));
  }
  if (results.back()->tool == shipping_tool) return shipped(*results.back(), history, lexicon, say);
  Summary summary = sum_up(history, *results.back(), lexicon, say);
  summary.text += left_out(lexicon, asked, names);
  return show(summary);
}

}  // namespace tine::shop::rules
