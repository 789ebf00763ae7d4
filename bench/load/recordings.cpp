#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "bench/load/plan.hpp"
#include "llm/request.hpp"
#include "protocols/tokens.hpp"
#include "trace/timeline.hpp"

namespace tine::load {
namespace {

namespace fs = std::filesystem;
using trace::AgentRun;
using trace::Span;

/// Traces span days, and a load test should not sit out the nights.
constexpr double longest_pause_s = 10;

template <class Text>
int tokens_in(const Text& text) {
  return static_cast<int>(std::clamp<std::int64_t>(guess_tokens(text), 1, max_tokens_per_text));
}

CallPlan call_of(const Span& span) {
  const std::int64_t total_us = span.end_us.value_or(span.start_us) - span.start_us;
  const std::int64_t first_byte_us = span.first_byte_us > 0 ? span.first_byte_us : total_us;
  const std::int64_t counted =
      std::min<std::int64_t>(span.usage.output_tokens, max_tokens_per_text);
  return {.output_tokens = counted > 0 ? static_cast<int>(counted) : tokens_in(span.output),
          .first_token_us = std::max<std::int64_t>(first_byte_us - span.queued_us, 0),
          .reply_us = std::max<std::int64_t>(total_us - first_byte_us, 0)};
}

/// A merge's work counts as its main agent's.
std::vector<const Span*> spans_of(const trace::TurnRun& turn, const AgentRun& agent) {
  std::vector<const Span*> spans;
  spans.reserve(agent.spans.size());
  for (const Span& span : agent.spans) spans.push_back(&span);
  for (const AgentId& id : agent.children) {
    if (const AgentRun& child = turn.agents.at(id); child.role == "merge") {
      for (const Span& span : child.spans) spans.push_back(&span);
    }
  }
  std::ranges::stable_sort(spans, {}, &Span::step);
  return spans;
}

/// Has no calls if the agent made none.
AgentPlan plan_of(const trace::TurnRun& turn, const AgentRun& agent) {
  AgentPlan plan;
  std::vector<std::int64_t> starts_us;
  for (const Span* span : spans_of(turn, agent)) {
    if (span->kind == Span::Kind::model) {
      if (plan.calls.empty()) plan.input_tokens = tokens_in(span->history);
      plan.calls.push_back(call_of(*span));
      starts_us.push_back(span->start_us);
    } else if (!plan.calls.empty() && span->kind == Span::Kind::step) {
      plan.calls.back().merge_tokens += tokens_in(span->output);
    } else if (!plan.calls.empty()) {
      const auto us = static_cast<double>(span->end_us.value_or(span->start_us) - span->start_us);
      plan.calls.back().tools.push_back({tokens_in(span->output), us / 1000});
    }
  }
  for (const AgentId& id : agent.children) {
    const AgentRun& child = turn.agents.at(id);
    const auto made_by = std::ranges::lower_bound(starts_us, child.start_us) - starts_us.begin();
    if (child.role != "executor" || plan.calls.empty()) continue;
    AgentPlan executor = plan_of(turn, child);
    if (executor.calls.empty()) continue;
    CallPlan& call = plan.calls[std::max<std::ptrdiff_t>(made_by - 1, 0)];
    // The application may have made more of the executor's reply.
    call.merge_tokens +=
        std::max(tokens_in(child.result.text()) - executor.calls.back().output_tokens, 0);
    call.forks.push_back(std::move(executor));
  }
  if (plan.calls.empty()) return plan;
  // A run that was cut short or refused has replies that led nowhere.
  if (!plan.calls.back().forks.empty()) plan.calls.push_back({.output_tokens = 1});
  plan.calls.back().tools.clear();
  for (CallPlan& call : std::span(plan.calls).first(plan.calls.size() - 1)) {
    if (call.tools.empty() && call.forks.empty()) call.tools = {{}};
  }
  return plan;
}

void add_trace(const fs::path& file, Workload& workload) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Exception(ErrorCode::bad_setting, "it cannot be read");
  const trace::Timeline timeline = trace::read_timeline(stream);
  if (!timeline.damage.empty()) throw Exception(ErrorCode::bad_setting, timeline.damage);
  for (const trace::TurnRun& turn : timeline.turns) {
    if (turn.root().role != "main" || turn.root().spans.empty()) continue;
    AgentPlan main = plan_of(turn, turn.root());
    if (main.calls.empty()) continue;
    const Prefix& prefix =
        std::ranges::find(turn.root().spans, Span::Kind::model, &Span::kind)->blueprint->prefix;
    workload.prefix_tokens =
        std::max(workload.prefix_tokens, tokens_in(llm::request_prefix({}, prefix)));
    workload.turns.push_back(
        {.main = std::move(main), .at_s = static_cast<double>(turn.unix_ms) / 1000});
  }
}

std::vector<fs::path> files_in(const fs::path& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return {path};
  if (std::error_code ignored; fs::is_directory(path / "traces", ignored))
    return files_in(path / "traces");
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(path)) {
    if (file.extension() == ".jsonl" && !fs::is_empty(file)) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Workload read_recordings(const std::vector<std::string>& paths) {
  Workload workload{.kind = Workload::Kind::recorded};
  for (const std::string& path : paths) {
    for (const fs::path& file : files_in(path)) {
      try {
        add_trace(file, workload);
      } catch (const Exception& cause) {
        throw Exception(ErrorCode::bad_setting, file.string() + ": " + cause.what());
      }
    }
  }
  if (workload.turns.empty())
    throw Exception(ErrorCode::bad_setting,
                    "--traces names no trace with a turn that called a model");
  std::ranges::stable_sort(workload.turns, {}, &TurnPlan::at_s);
  int shortened = 0;
  for (double last = workload.turns.front().at_s, at = 0; TurnPlan& turn : workload.turns) {
    const double pause = turn.at_s - last;
    last = turn.at_s;
    shortened += pause > longest_pause_s ? 1 : 0;
    turn.at_s = at += std::min(pause, longest_pause_s);
  }
  if (shortened > 0)
    workload.notes.push_back(fmt::format("Pauses between recorded turns that were cut to {} s: {}.",
                                         longest_pause_s, shortened));
  workload.name = fmt::format("{} recorded turn{}", workload.turns.size(),
                              workload.turns.size() == 1 ? "" : "s");
  return workload;
}

}  // namespace tine::load
