#include "trace/critical_path.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace tine::trace {
namespace {

void cut_model_call(const Span& span, const auto& cut, std::int64_t end_us) {
  using enum Phase::Kind;
  const bool has_outcome = span.end_us.has_value();
  const Error* cause = nullptr;
  std::int64_t last_queued_us = span.queued_us;
  if (has_outcome) cut(held, span.began_us, nullptr);
  for (const FailedAttempt& attempt : span.retried) {
    cut(cause != nullptr ? pause : held, attempt.sent_us - attempt.queued_us, cause);
    cut(queue, attempt.sent_us, nullptr);
    cut(failed, attempt.failed_us, cause = &attempt.error);
    last_queued_us -= attempt.queued_us;
  }
  if (!has_outcome) {
    const bool is_out = std::cmp_greater(span.attempts, span.retried.size());
    const std::int64_t out_us = span.sent_us.value_or(is_out ? span.start_us : end_us);
    cut(cause != nullptr ? pause : held, span.queued_at_us.value_or(out_us), cause);
    cut(queue, out_us, nullptr);
    return cut(unanswered, end_us, nullptr);
  }
  if (cause != nullptr && span.sent_us) cut(pause, *span.sent_us - last_queued_us, cause);
  cut(queue, span.sent_us.value_or(span.began_us + span.queued_us), nullptr);
  if (span.error) return cut(failed, end_us, &*span.error);
  if (span.sent_us) cut(first_token, *span.sent_us + span.first_token_us, nullptr);
  cut(reply, end_us, nullptr);
}

/// Goes back from the turn's end, always to what ended last.
class PathFinder {
 public:
  explicit PathFinder(const TurnRun& turn) : turn_(turn), now_us_(turn.root().end_us) {}

  std::vector<Phase> find() {
    follow(turn_.root());
    back_to(0, {.agent = &turn_.root()});
    std::ranges::reverse(path_);
    return std::move(path_);
  }

 private:
  /// One of an agent's spans, or a child that it waited for.
  struct Awaited {
    std::int64_t start_us = 0;
    std::int64_t end_us = 0;
    const Span* span = nullptr;
    const AgentRun* child = nullptr;
  };

  /// The last to end of those that the join waited for.
  const AgentRun& decisive_in(const ForkRun& fork) const {
    const auto latest_first = std::views::reverse(fork.executors);
    return turn_.agents.at(std::ranges::max(latest_first, {}, [this](const AgentId& id) {
      const AgentRun& run = turn_.agents.at(id);
      return std::tuple(!run.is_outrun, !run.has_ended, run.has_begun, run.end_us);
    }));
  }

  std::vector<Awaited> awaited_by(const AgentRun& agent) const {
    std::vector<Awaited> all;
    for (const ForkRun& fork : agent.forks) {
      const AgentRun& last = decisive_in(fork);
      all.push_back({fork.start_us, last.end_us, nullptr, &last});
    }
    for (const AgentId& id : agent.children) {
      if (id.kind() != AgentId::Kind::merge) continue;
      const AgentRun& merge = turn_.agents.at(id);
      all.push_back({merge.start_us, merge.end_us, nullptr, &merge});
    }
    for (const auto* spans : {&agent.spans, &agent.hooks}) {
      for (const Span& span : *spans) all.push_back({span.start_us, agent.end_of(span), &span});
    }
    return all;
  }

  void follow(const AgentRun& agent) {
    std::vector<Awaited> all = awaited_by(agent);
    for (;;) {
      std::erase_if(all, [this](const Awaited& one) { return one.start_us >= now_us_; });
      if (all.empty()) break;
      // Of equals this is the first, so a fork goes before the tool that waits for it.
      const auto last = std::ranges::max_element(
          all, {}, [this](const Awaited& one) { return std::min(one.end_us, now_us_); });
      back_to(last->end_us, {.agent = &agent});
      if (last->child == nullptr) {
        follow_span(agent, *last->span, all);
      } else {
        follow_demand(*last->child);
      }
      if (last->child != nullptr || last->start_us >= now_us_) all.erase(last);
    }
    back_to(agent.start_us, {.agent = &agent});
  }

  /// Back to its start, or to the end of a fork that it made.
  void follow_span(const AgentRun& agent, const Span& span, const std::vector<Awaited>& others) {
    std::int64_t until_us = span.start_us;
    for (const Awaited& other : others) {
      if (other.child != nullptr && span.kind == Span::Kind::tool &&
          other.start_us >= span.start_us && other.end_us < now_us_)
        until_us = std::max(until_us, other.end_us);
    }
    const std::vector<Phase> phases = phases_of(agent, span);
    for (const Phase& phase : std::views::reverse(phases))
      back_to(std::max(phase.start_us, until_us), phase);
    back_to(until_us, {.agent = &agent});
  }

  /// A twin or an escalation was started because of the first attempt.
  void follow_demand(const AgentRun& agent) {
    follow(agent);
    const AgentId& id = agent.id;
    if (id.kind() != AgentId::Kind::executor) return;
    if (id.attempt() > 0)
      return follow_demand(turn_.agents.at(id.parent().executor(id.round(), id.index())));
    back_to(agent.asked_us, {.kind = Phase::Kind::place, .agent = &agent});
  }

  void back_to(std::int64_t start_us, Phase phase) {
    if (start_us >= now_us_) return;
    phase.start_us = start_us;
    phase.end_us = std::exchange(now_us_, start_us);
    path_.push_back(phase);
  }

  const TurnRun& turn_;
  std::int64_t now_us_;
  std::vector<Phase> path_;
};

}  // namespace

std::string_view to_string(Phase::Kind kind) {
  constexpr std::array names{"place", "queue",      "held", "failed", "pause",    "first_token",
                             "reply", "unanswered", "tool", "hook",   "approval", "runtime"};
  return names.at(static_cast<std::size_t>(kind));
}

std::vector<Phase> phases_of(const AgentRun& agent, const Span& span) {
  const std::int64_t end_us = agent.end_of(span);
  std::vector<Phase> phases;
  const auto cut = [&](Phase::Kind kind, std::int64_t at_us, const Error* error) {
    const std::int64_t start_us = phases.empty() ? span.start_us : phases.back().end_us;
    if (std::min(at_us, end_us) > start_us)
      phases.push_back({kind, start_us, std::min(at_us, end_us), &agent, &span, error});
  };
  if (span.kind == Span::Kind::model) {
    cut_model_call(span, cut, end_us);
  } else if (span.kind == Span::Kind::tool) {
    cut(Phase::Kind::tool, end_us, nullptr);
  } else {
    cut(span.is_approval ? Phase::Kind::approval : Phase::Kind::hook, end_us, nullptr);
  }
  return phases;
}

std::vector<Phase> critical_path(const TurnRun& turn) {
  return PathFinder(turn).find();
}

}  // namespace tine::trace
