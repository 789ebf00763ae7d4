#include "apps/shop/explain.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "shop/catalog/index.hpp"
#include "shop/constraints/screen.hpp"
#include "shop/evidence.hpp"
#include "shop/tools.hpp"

namespace tine::shop {
namespace {

using trace::AgentRun;
using trace::Span;

bool lists(const Json& list, const std::string& id) {
  return std::any_of(list.begin(), list.end(),
                     [&](const Json& entry) { return entry == id || member(entry, "id") == id; });
}

std::string name_memory(const std::string& value, const Json& memory) {
  for (const Json& entry : memory) {
    const std::optional<Trait> trait = remembered_trait(entry);
    if (!trait || trait->value != value || text_member(entry, "key").starts_with("like:")) continue;
    return fmt::format("the memory {} (\"{}\")", text_member(entry, "key"),
                       text_member(entry, "text"));
  }
  return "a remembered dislike of " + value;
}

/// The filter, constraint or memory behind a reason.
std::string name_cause(const std::string& why, const CallScope& scope) {
  const std::string value = why.substr(why.find(':') + 1);
  if (why.starts_with(remembered_reason)) return name_memory(value, *scope.memory);
  const Constraints constraints = Constraints::from_json(*scope.state);
  if (why.starts_with(excluded_reason) || why.starts_with(lacks_reason)) {
    const auto found = std::ranges::find(constraints.list, value, [](const Constraint& constraint) {
      return constraint.trait.value;
    });
    return fmt::format("the session's constraint {}({} {})",
                       found == constraints.list.end() ? "" : found->id + ' ',
                       why.starts_with(lacks_reason) ? "must be" : "no", value);
  }
  if (why == reason::over_max_price && constraints.budget && !scope.demand->contains("max_price")) {
    return "the session's budget of " + format_money(*constraints.budget, constraints.currency);
  }
  return why == reason::beyond_limit ? "the search's limit: others ranked higher"
                                     : "the filter " + why;
}

class Follower {
 public:
  Follower(const std::string& item, const Market* market) : item_(item), market_(market) {}

  void follow(const trace::TurnRun& turn) {
    was_returned_ = false;
    for (const AgentRun* agent : turn.in_tree_order()) {
      const std::size_t before = fates.size();
      for (const Span& span : agent->spans) {
        if (!span.end_us || span.error) continue;
        if (span.kind == Span::Kind::tool && span.name == search_tool)
          follow_search(turn, *agent, span);
        if (span.kind == Span::Kind::step && span.name == picker_step) follow_picker(*agent, span);
      }
      const bool got_it =
          std::ranges::count(std::span(fates).subspan(before), "returned", &Fate::outcome) > 0;
      if (got_it && agent->role == "executor" &&
          !lists(member(*agent->result, "item_ids"), item_)) {
        fates.push_back({agent->id.text(), "executor", "removed", "dropped",
                         "left out by the executor, whose status is " + agent->status});
      }
    }
    if (lists(*turn.items, item_)) {
      fates.push_back({turn.id.text(), "answer", "shown", "", "shown"});
    } else if (was_returned_) {
      fates.push_back({turn.id.text(), "answer", "not_shown", "", "not among the answer's cards"});
    }
  }

  std::vector<Fate> fates;

 private:
  void follow_search(const trace::TurnRun& turn, const AgentRun& agent, const Span& search) {
    scope_ = search.scope;
    const auto add = [&](const char* outcome, const std::string& why, const std::string& text) {
      fates.push_back(
          {agent.id.text(), fmt::format("{} {}", search.name, search.input), outcome, why, text});
    };
    const Json result = parse_json(search.output).value_or(nullptr);
    if (lists(member(result, "candidates"), item_)) {
      was_returned_ = true;
      return add("returned", "", "returned");
    }
    const std::string platform = item_.substr(0, item_.find(':'));
    if (const Json& error = member(member(result, unsearched_key), platform); !error.is_null()) {
      return add(
          "unknown", "",
          fmt::format("{} could not be searched: {}", platform, text_member(error, "message")));
    }
    Json removed = member(*search.notes, "removed");
    const auto is_full = [](const Json& ids) { return ids.size() == traced_removals; };
    const auto holds_it = [this](const Json& ids) { return lists(ids, item_); };
    std::string basis;
    if (std::none_of(removed.begin(), removed.end(), holds_it) &&
        std::any_of(removed.begin(), removed.end(), is_full)) {
      // What a source said then cannot be had again.
      if (result.contains("searched_live") || result.contains(unsearched_key))
        return add("unknown", "", "not returned, and the trace names only some removals");
      if (market_ == nullptr) {
        return add(
            "unknown", "",
            "not returned, and the trace names only some removals: pass --catalog to search again");
      }
      removed = search_again(turn, search);
      basis = ", on today's catalogue";
    }
    for (const auto& [why, ids] : removed.items()) {
      if (holds_it(ids))
        return add("removed", why, "removed by " + name_cause(why, scope_) + basis);
    }
    add("not_matched", "",
        "not among the items that the query matched, if there is such an item" + basis);
  }

  Json search_again(const trace::TurnRun& turn, const Span& search) const {
    constexpr std::size_t all = std::numeric_limits<int>::max();
    const ToolContext context{.request = turn.request,
                              .demand = scope_.demand,
                              .state = scope_.state,
                              .memory = scope_.memory,
                              .max_result_bytes = all};
    item_search(*market_, Json::parse(search.input), context, all);
    return member(context.notes, "removed");
  }

  void follow_picker(const AgentRun& merge, const Span& step) {
    const std::string why =
        text_member(member(parse_json(step.output).value_or(nullptr), "removed"), item_);
    if (!why.empty())
      fates.push_back(
          {merge.id.text(), step.name, "removed", why, "removed by " + name_cause(why, scope_)});
  }

  const std::string& item_;
  const Market* market_;
  CallScope scope_;  ///< Of the last search.
  bool was_returned_ = false;
};

}  // namespace

std::vector<Fate> explain(const trace::Timeline& timeline, const std::string& item,
                          const Market* market) {
  Follower follower(item, market);
  for (const trace::TurnRun& turn : timeline.turns) follower.follow(turn);
  return std::move(follower.fates);
}

}  // namespace tine::shop
