#include "actors/machines/join.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

bool is_judge(const std::string& name, const Rulebook& rulebook) {
  return std::ranges::count(rulebook.policy().judges, name) > 0;
}

std::optional<std::string> fault_in_best(const Join& join, const Rulebook& rulebook) {
  if (const ToolPolicy* typed = rulebook.typed_tool(1); join.by.empty()) {
    const bool needs_number = join.best == Join::Best::highest || join.best == Join::Best::lowest;
    if (!needs_number || typed == nullptr || typed->wraps) return std::nullopt;
    return "join.best needs join.by, since the executors' result is no number";
  }
  if (join.best == Join::Best::none) return "join.by needs join.best";
  if (is_judge(join.by, rulebook)) return std::nullopt;
  std::vector<std::string> names = rulebook.policy().judges;
  if (const ToolPolicy* typed = rulebook.typed_tool(1); typed != nullptr && !typed->wraps) {
    const Json& members = member(rulebook.parameters(*typed), "properties");
    if (members.empty() || members.contains(join.by)) return std::nullopt;
    for (const auto& entry : members.items()) names.push_back(entry.key());
  } else if (rulebook.policy().has_result_check) {
    return std::nullopt;
  }
  return fmt::format("join.by: {} is no judge, and no member of the executors' typed result{}",
                     one_line(join.by),
                     names.empty() ? "" : "; " + suggest_nearest(join.by, names));
}

std::optional<std::string> fault_in(const Join& join, const Rulebook& rulebook) {
  constexpr double one_week_s = 7 * 24 * 3600;
  if (join.first < 0) return "join.first must be 0 or more";
  if (const bool is_in_range = join.deadline_s >= 0 && join.deadline_s <= one_week_s; !is_in_range)
    return "join.deadline_s must be between 0 and a week";
  if (!join.good.empty() && !is_judge(join.good, rulebook))
    return fmt::format("join.good: the agent has no judge named {}", one_line(join.good));
  if (!join.schema.is_null() && !join.schema.is_object()) return "join.schema is no JSON Schema";
  try {
    if (!join.schema.is_null()) const Schema compiled(join.schema);
  } catch (const std::exception& cause) {
    return "join.schema is no JSON Schema: " + one_line(cause.what());
  }
  return fault_in_best(join, rulebook);
}

/// "Yes" and " yes." are one vote.
std::string ballot_of(const Json& choice) {
  if (choice.is_number()) return dump_json(choice.get<double>());
  if (!choice.is_string()) return dump_json(choice);
  std::string text(trim(choice.get_ref<const std::string&>()));
  if (text.ends_with('.')) text.pop_back();
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return '"' + text;
}

}  // namespace

void check_join(const Join& join, const Rulebook& rulebook, ErrorCode code) {
  if (const auto fault = fault_in(join, rulebook)) throw Exception(code, *fault);
}

ForkRequest checked_fork(ForkRequest request, const Rulebook& rulebook) {
  const Limits& limits = rulebook.limits();
  const auto refuse = [](const std::string& why) { throw Exception(ErrorCode::bad_input, why); };
  if (request.demands.empty()) refuse("a fork needs at least one demand");
  if (std::ssize(request.demands) > limits.demands) {
    refuse(
        fmt::format("the fork has {} demands, and limits.demands allows {}; a job takes any number",
                    request.demands.size(), limits.demands));
  }
  for (std::size_t number = 1; Json& demand : request.demands) {
    if (demand.is_string()) demand = {{"task", std::move(demand)}};
    // The machines must see what the trace will hold.
    const std::string text = dump_json(demand);
    demand = parse_json(text).value_or(nullptr);
    if (!demand.is_object())
      refuse(fmt::format("demand {} is neither text nor a JSON object of usual depth", number));
    if (std::ssize(text) > limits.request_bytes) {
      refuse(fmt::format("demand {} has {} bytes, and limits.request_bytes allows {}", number,
                         text.size(), limits.request_bytes));
    }
    ++number;
  }
  if (request.width.value_or(1) < 1) refuse("a fork's width must be 1 or more");
  if (request.join) check_join(*request.join, rulebook, ErrorCode::bad_input);
  return request;
}

Scoreboard::Scoreboard(Join join, std::size_t demands, const Rulebook& rulebook)
    : join_(std::move(join)), demands_(demands), has_judge_for_best_(is_judge(join_.by, rulebook)) {
  if (!join_.schema.is_null()) schema_.emplace(join_.schema);
}

bool Scoreboard::takes_all() const {
  return join_.first == 0 && join_.deadline_s == 0 && !join_.stop_on_failure && !schema_ &&
         join_.good.empty() && join_.best == Join::Best::none;
}

bool Scoreboard::meets_schema(const Value& result) const {
  if (!schema_) return true;
  Json mended = *result;
  return !schema_->conform(mended, "result");
}

void Scoreboard::add_good(std::size_t position, const Value& result, std::optional<double> judged) {
  if (join_.first > 0 && std::ssize(good_) >= join_.first) return;
  Good good{position};
  if (join_.best != Join::Best::none) {
    Json choice = join_.by.empty() ? *result : member(*result, join_.by);
    if (judged) choice = *judged;
    if (choice.is_null()) return;
    if (join_.best == Join::Best::vote) {
      most_votes_ = std::max(most_votes_, ++votes_[good.ballot = ballot_of(choice)]);
    } else {
      if (choice.is_string()) choice = parse_json(choice.get<std::string>()).value_or(nullptr);
      if (!choice.is_number()) return;
      good.number = choice;
    }
  }
  good_.push_back(std::move(good));
}

bool Scoreboard::has_enough() const {
  return (join_.first > 0 && std::ssize(good_) >= join_.first) || 2 * most_votes_ > demands_;
}

void Scoreboard::choose(std::span<Fork> forks) const {
  if (takes_all()) return;
  const bool has_winner = join_.best != Join::Best::none && has_any();
  // Without enough, what failed or found nothing is part of the answer.
  for (Fork& fork : forks) {
    Finding& finding = fork.finding;
    finding.lost =
        finding.lost || has_winner || has_enough() || finding.status == ForkStatus::found;
  }
  if (!has_winner) {
    for (const Good& good : good_) forks[good.position].finding.lost = false;
    return;
  }
  const auto score = [this](const Good& good) {
    return join_.best == Join::Best::vote ? static_cast<double>(votes_.at(good.ballot))
                                          : good.number;
  };
  // A tie goes to the earlier demand, and so does not depend on timing.
  const auto rank = [&](const Good& good) {
    return std::pair(join_.best == Join::Best::lowest ? score(good) : -score(good), good.position);
  };
  for (const Good& good : good_) forks[good.position].finding.score = score(good);
  forks[std::ranges::min(good_, {}, rank).position].finding.lost = false;
}

}  // namespace tine
