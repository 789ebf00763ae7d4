#include "trace/summary.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "protocols/text.hpp"

namespace tine::trace {
namespace {

constexpr std::size_t slowest_named = 5;
constexpr std::size_t messages_per_code = 4;

void absorb(Cause& cause, const Cause& more) {
  if (cause.count == 0) return void(cause = more);
  cause.varies = cause.varies || more.varies || cause.error.message != more.error.message;
  cause.count += more.count;
  for (const AgentRun* agent : more.agents) {
    if (cause.agents.back() != agent) cause.agents.push_back(agent);
  }
}

class CauseCounter {
 public:
  void add(std::string_view of, const Error& error, const AgentRun& agent) {
    absorb(groups_[{of, error.code}][pattern_of(error.message)], {of, error, false, 1, {&agent}});
  }

  /// Messages that quote their demands would each be a cause, so the rare ones of a code share one.
  std::vector<Cause> causes() const {
    std::vector<Cause> all;
    for (const auto& [kind, by_pattern] : groups_) {
      std::vector<Cause> causes;
      for (const auto& [pattern, cause] : by_pattern) causes.push_back(cause);
      std::ranges::stable_sort(causes, std::greater(), &Cause::count);
      Cause rest;
      for (std::size_t rank = 0; Cause& cause : causes) {
        const bool is_rare = ++rank > messages_per_code || cause.count == 1;
        if (is_rare && causes.size() > messages_per_code) {
          absorb(rest, cause);
        } else {
          all.push_back(std::move(cause));
        }
      }
      if (rest.count > 0) all.push_back(std::move(rest));
    }
    std::ranges::stable_sort(all, std::greater(), [](const Cause& cause) {
      return std::pair(cause.of == "agent", cause.count);
    });
    return all;
  }

 private:
  std::map<std::pair<std::string_view, ErrorCode>, std::map<std::string, Cause>> groups_;
};

std::vector<Cause> causes_in(const std::vector<const AgentRun*>& agents) {
  CauseCounter counter;
  for (const AgentRun* agent : agents) {
    if (agent->error && agent->id.depth() > 0 && outcome_of(*agent) == agent->status)
      counter.add("agent", *agent->error, *agent);
    for (const Span& span : agent->spans) {
      for (const FailedAttempt& attempt : span.retried)
        counter.add("attempt", attempt.error, *agent);
      if (span.kind == Span::Kind::tool && span.end_us && span.error)
        counter.add("tool", {span.error->code, span.name + ": " + span.error->message}, *agent);
    }
  }
  return counter.causes();
}

/// One call's part of a wait.
struct WaitShare {
  const AgentRun* agent = nullptr;
  std::int64_t us = 0;
};

/// Phases that the sentence names together.
struct Wait {
  Phase first;
  std::int64_t us = 0;
  std::map<const Span*, WaitShare> spans;
  std::set<const Error*> errors;
};

std::string counted(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string place_text(const TurnRun& turn, const AgentRun& agent) {
  if (turn.is_shard && agent.id.depth() == 1) return "a place among the job's rows";
  const std::vector<ForkRun>& forks = turn.agents.at(agent.id.parent()).forks;
  const auto fork = std::ranges::find(forks, agent.id.round(), &ForkRun::round);
  return fmt::format("a place in a fork that runs {} at once", counted(fork->width, "executor"));
}

std::string wait_text(const TurnRun& turn, const Wait& wait) {
  using enum Phase::Kind;
  const Phase& phase = wait.first;
  switch (phase.kind) {
    case place:
      return place_text(turn, *phase.agent);
    case queue:
      return "admission to the model (its rate limit, or a cold cache)";
    case held:
      return turn.is_shard ? "the job to let a call go out" : "the runtime to send a call";
    case failed:
    case pause:
      return fmt::format("{} ({})", counted(wait.errors.size(), "failed attempt"),
                         one_line(phase.error->message, 80));
    case first_token:
    case reply:
      return counted(wait.spans.size(), "model call");
    case unanswered:
      return phase.span->given_up_us ? "a model call that was given up"
                                     : "a model call with no reply";
    case tool:
      return "the tool " + one_line(phase.span->name, 60);
    case hook:
      return "the application's " + one_line(phase.span->name, 60);
    case approval:
      return "approval";
    case runtime:
      break;
  }
  return "the runtime's own work";
}

std::vector<Wait> longest_waits(const std::vector<Phase>& path) {
  using enum Phase::Kind;
  std::map<std::pair<Phase::Kind, std::string>, Wait> by_kind;
  for (const Phase& phase : path) {
    const Phase::Kind kind = phase.kind == pause         ? failed
                             : phase.kind == first_token ? reply
                                                         : phase.kind;
    const std::string name = kind == tool || kind == hook ? phase.span->name : "";
    Wait& wait = by_kind.try_emplace({kind, name}, Wait{phase}).first->second;
    wait.us += phase.end_us - phase.start_us;
    WaitShare& share = wait.spans[phase.span];
    share = {phase.agent, share.us + phase.end_us - phase.start_us};
    wait.errors.insert(phase.error);
  }
  std::vector<Wait> waits;
  waits.reserve(by_kind.size());
  for (auto& [kind, wait] : by_kind) waits.push_back(std::move(wait));
  std::ranges::stable_sort(waits, std::greater(), &Wait::us);
  return waits;
}

std::string in_lane(const AgentRun& agent) {
  return agent.label.empty() ? "" : " in “" + one_line(agent.label, 40) + "”";
}

/// Names the call that is all of the wait, or over half of it.
std::string culprit_text(const Wait& wait) {
  for (const auto& [span, share] : wait.spans) {
    if (span == nullptr || share.us * 2 <= wait.us) continue;
    if (wait.spans.size() == 1) return in_lane(*share.agent);
    return fmt::format(" ({} of that for {}{})", time_text(share.us),
                       span->request > 0 ? fmt::format("request {}", span->request) : "one call",
                       in_lane(*share.agent));
  }
  return "";
}

/// The three longest waits, if they are a twentieth of the time or more.
std::string sentence_for(const TurnRun& turn, const std::vector<Phase>& path) {
  const AgentRun& root = turn.root();
  if (path.empty()) return "The turn has not waited for anything.";
  std::vector<std::string> parts;
  for (const Wait& wait : longest_waits(path)) {
    if (parts.size() == 3 || (!parts.empty() && wait.us * 20 < root.end_us)) break;
    parts.push_back(
        fmt::format("{} for {}{}", time_text(wait.us), wait_text(turn, wait), culprit_text(wait)));
  }
  const std::string last = parts.back();
  parts.pop_back();
  return fmt::format("Of {}{}, the turn {} {}{}{}.", time_text(root.end_us),
                     root.has_ended ? "" : " so far", root.has_ended ? "waited" : "has waited",
                     fmt::join(parts, ", "), parts.empty() ? "" : " and ", last);
}

}  // namespace

std::string time_text(std::int64_t us) {
  const auto exact = static_cast<double>(us);
  const std::int64_t s = (us + 500'000) / 1'000'000;
  if (us < 9'950) return fmt::format("{:.{}f} ms", exact / 1e3, us < 995 ? 2 : 1);
  if (us < 999'500) return fmt::format("{:.0f} ms", exact / 1e3);
  if (s < 60) return fmt::format("{:.{}f} s", exact / 1e6, us < 9'995'000 ? 2 : 1);
  return s < 3600 ? fmt::format("{} min {} s", s / 60, s % 60)
                  : fmt::format("{} h {} min", s / 3600, s / 60 % 60);
}

std::string pattern_of(const std::string& message) {
  std::string pattern;
  for (std::size_t at = 0; at < message.size();) {
    const std::string word = message.substr(at, message.find(' ', at) - at);
    const bool varies =
        word.find_first_of("0123456789") != std::string::npos && !pattern.ends_with("HTTP ");
    pattern.append(varies ? "#" : word) += ' ';
    at += word.size() + 1;
  }
  return pattern;
}

std::string outcome_of(const AgentRun& agent) {
  if (agent.is_replaced) return "replaced";
  const bool had_no_fault = agent.status == "found" || agent.status == "cancelled";
  return agent.is_lost && had_no_fault ? "set_aside" : agent.status;
}

Summary summary_of(const TurnRun& turn) {
  const std::vector<const AgentRun*> agents = turn.in_tree_order();
  Summary summary{.causes = causes_in(agents), .path = critical_path(turn)};
  summary.waited_for = sentence_for(turn, summary.path);
  for (const AgentRun* agent : agents) {
    for (const ForkRun& fork : agent->forks) {
      if (fork.unstarted > 0) summary.outcomes["never_started"] += fork.unstarted;
      if (fork.queued > 0)
        summary.outcomes[agent->status == "running" ? "queued" : "never_started"] += fork.queued;
    }
    if (agent->role != "executor") continue;
    ++summary.outcomes[outcome_of(*agent)];
    if (agent->has_begun) summary.slowest.push_back(agent);
  }
  std::ranges::stable_sort(summary.slowest, std::greater(),
                           [](const AgentRun* agent) { return agent->end_us - agent->start_us; });
  summary.slowest.resize(std::min(summary.slowest.size(), slowest_named));
  return summary;
}

}  // namespace tine::trace
