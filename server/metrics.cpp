#include "server/metrics.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "prompts/citable_material.hpp"

namespace tine::server {
namespace {

struct Family {
  const char* name;
  std::string_view type;
  std::string_view label;
  std::string_view help;
};

constexpr auto families = std::to_array<Family>({
    {"turns_total", "counter", "status", "Turns that have ended."},
    {"turns_in_flight", "gauge", "", "Turns that are running."},
    {"turns_resumed_total", "counter", "", "Turns taken over from an earlier run or a replica."},
    {"turn_seconds", "histogram", "", "From a turn's start to its end."},
    {"executors_total", "counter", "status", "Executors that have ended."},
    {"executors_in_flight", "gauge", "", "Executors that are running."},
    {"model_calls_total", "counter", "outcome", "Model calls, with their retries as one."},
    {"queue_wait_seconds", "histogram", "", "A model call's wait for admission or a cold prefix."},
    {"tokens_total", "counter", "kind", "As the provider counts them. Input includes cached."},
    {"cache_share", "gauge", "", "Of all input tokens so far."},
    {"evictions_total", "counter", "kind", "Times that room was made in a window."},
    {"evicted_tokens_total", "counter", "kind", "What that took out."},
    {"passages_total", "counter", "use", "Passages that answers were given, and cited."},
    {"false_citations_total", "counter", "", "Answers that cited what was not retrieved."},
    {"curator_backlog", "gauge", "", "Sessions that are due to be curated."},
    {"workers", "gauge", "", "Workers that have joined."},
    {"http_responses_total", "counter", "code", "Responses."},
});

constexpr std::array bounds_s{0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0};

}  // namespace

Metrics::Metrics() {
  // So that a rate sees the first of each.
  for (const char* status :
       {"answered", "partial", "not_found", "needs_input", "needs_approval", "failed"})
    add("turns_total", status, 0);
  for (const char* kind :
       {"passages", "finished_work", "small_talk", "refetchable", "compacted", "cut"}) {
    add("evictions_total", kind, 0);
    add("evicted_tokens_total", kind, 0);
  }
  for (const char* kind : {"input", "cached", "output"}) add("tokens_total", kind, 0);
  for (const char* use : {"supplied", "cited"}) add("passages_total", use, 0);
}

void Metrics::add(const std::string& name, std::string_view label, double amount) {
  const std::scoped_lock lock(mutex_);
  values_[name][std::string(label)] += amount;
}

void Metrics::observe(const std::string& name, double seconds) {
  add(name, std::to_string(std::ranges::lower_bound(bounds_s, seconds) - bounds_s.begin()), 1);
  add(name, "sum", seconds);
}

void Metrics::note(const CallReport& call) {
  add("model_calls_total", call.error ? to_string(call.error->code) : "ok", 1);
  observe("queue_wait_seconds", call.queued_s);
  add("tokens_total", "input", static_cast<double>(call.usage.input_tokens));
  add("tokens_total", "cached", static_cast<double>(call.usage.cached_tokens));
  add("tokens_total", "output", static_cast<double>(call.usage.output_tokens));
  for (const auto& [kind, tokens] : call.removed_tokens) {
    add("evictions_total", kind, 1);
    add("evicted_tokens_total", kind, static_cast<double>(std::max<std::int64_t>(tokens, 0)));
  }
  if (call.passages_supplied == 0) return;
  add("passages_total", "supplied", static_cast<double>(call.passages_supplied));
  add("passages_total", "cited", static_cast<double>(call.passages_cited));
}

void Metrics::note(const Progress& progress) {
  if (progress.kind == Progress::Kind::fork_finished)
    add("executors_total", to_string(progress.fork->finding.status), 1);
  if (progress.kind == Progress::Kind::notice && progress.text.starts_with(prompts::false_citation))
    add("false_citations_total", "", 1);
}

void Metrics::note(const TurnResult& result, double seconds) {
  add("turns_total", to_string(result.answer.status), 1);
  observe("turn_seconds", seconds);
}

void Metrics::note_response(int status) {
  add("http_responses_total", std::to_string(status), 1);
}

void Metrics::note_resumed() {
  add("turns_resumed_total", "", 1);
}

void Metrics::add_executors(int change) {
  add("executors_in_flight", "", change);
}

std::string Metrics::text(std::size_t turns_in_flight, double curator_backlog, int workers) const {
  std::unique_lock lock(mutex_);
  auto all = values_;
  lock.unlock();
  all["turns_in_flight"][""] = static_cast<double>(turns_in_flight);
  all["curator_backlog"][""] = curator_backlog;
  all["workers"][""] = workers;
  all["cache_share"][""] =
      all["tokens_total"]["cached"] / std::max(all["tokens_total"]["input"], 1.0);
  std::string out;
  for (const auto& [name, type, label, help] : families) {
    auto& values = all[name];
    out += fmt::format("# HELP tine_{0} {1}\n# TYPE tine_{0} {2}\n", name, help, type);
    if (type == "histogram") {
      double count = 0;
      for (std::size_t at = 0; at <= bounds_s.size(); ++at) {
        out += fmt::format("tine_{}_bucket{{le=\"{}\"}} {}\n", name,
                           at < bounds_s.size() ? fmt::to_string(bounds_s.at(at)) : "+Inf",
                           count += values[std::to_string(at)]);
      }
      out += fmt::format("tine_{0}_sum {1}\ntine_{0}_count {2}\n", name, values["sum"], count);
    } else if (label.empty()) {
      out += fmt::format("tine_{} {}\n", name, values[""]);
    } else {
      for (const auto& [key, value] : values)
        out += fmt::format("tine_{}{{{}=\"{}\"}} {}\n", name, label, key, value);
    }
  }
  return out;
}

}  // namespace tine::server
