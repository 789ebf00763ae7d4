#include "actors/machines/results.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"

namespace tine {
namespace {

/// Enough for any note that tells an agent to conclude.
constexpr std::size_t note_bytes = 128;

/// Stays valid JSON and says what happened, so that the model can ask for less.
std::string fit(std::string json, std::size_t max_bytes) {
  json = escape_tags_in_json(std::move(json));
  if (json.size() <= max_bytes) return json;
  Json files;
  for (const FileRef& file : files_in(json)) files.push_back(file.to_json());
  const std::string kept_files = R"(,"files":)" + dump_json(files);
  const bool keeps_files = !files.empty() && kept_files.size() < max_bytes / 2;
  for (std::size_t kept = max_bytes;; kept = kept * 7 / 8) {
    std::string cut = fmt::format(R"({{"truncated":true,"bytes":{},"start":)", json.size());
    append_json_string(cut, clip(json, kept));
    cut.append(keeps_files ? kept_files : "") += '}';
    if (cut.size() <= max_bytes || kept == 0) return cut;
  }
}

/// The session's state is the same in every demand, and the model has already seen it.
std::string demand_json(const Value& demand, const std::string& state_name) {
  if (!demand->contains(state_name)) return escape_tags_in_json(demand.text());
  Json own = *demand;
  own.erase(state_name);
  return escape_tags_in_json(dump_json(own));
}

/// The dispatch call's result, at any stage of shortening.
class DispatchResult {
 public:
  DispatchResult(std::span<const Fork> forks, const std::map<std::string, Value>& steps,
                 const Policy& policy)
      : forks_(forks), steps_(steps), policy_(policy) {}

  std::string write(std::size_t room) {
    room_ = room;
    const std::size_t most = policy_.limits.result_bytes;
    for (const bool with_demands : {true, false}) {
      if (auto json = attempt(with_demands, most, SIZE_MAX); json.size() <= room_) return json;
    }
    // The steps get what the forks leave, and at least half.
    const std::size_t of_forks = attempt(false, most, 0).size();
    const std::size_t step_room = std::max(room_ / 2, room_ - std::min(room_, of_forks));
    constexpr std::size_t least_useful = 512;
    for (std::size_t cap = std::min(most, room_); cap >= least_useful; cap = cap * 3 / 4) {
      if (auto json = attempt(false, cap, step_room); json.size() <= room_) return json;
    }
    return those_that_fit(std::min(most, room_ / 2));
  }

  bool is_incomplete() const { return is_incomplete_; }

 private:
  std::string attempt(bool with_demands, std::size_t cap, std::size_t step_room) {
    is_incomplete_ = false;
    std::string json = R"({"forks":[)";
    for (const Fork& fork : forks_) json.append(entry(fork, with_demands, cap)) += ',';
    json.back() = ']';
    return json.append(steps(step_room)) += '}';
  }

  std::string those_that_fit(std::size_t cap) {
    const std::string tail = steps(room_ / 3);
    const std::size_t frame = fmt::formatted_size(R"({{"forks":[],"left_out":{}}})", forks_.size());
    std::string shown;
    std::size_t left_out = 0;
    for (const Fork& fork : forks_) {
      const std::string next = (shown.empty() ? "" : ",") + entry(fork, false, cap);
      const bool fits = frame + shown.size() + next.size() + tail.size() <= room_;
      if (fits) shown += next;
      left_out += fits ? 0 : 1;
    }
    is_incomplete_ = is_incomplete_ || left_out > 0;
    return fmt::format(R"({{"forks":[{}],"left_out":{}{}}})", shown, left_out, tail);
  }

  std::string entry(const Fork& fork, bool with_demand, std::size_t cap) {
    const Finding& finding = fork.finding;
    std::string json = fmt::format(R"({{"index":{})", fork.index);
    if (with_demand) json.append(R"(,"demand":)") += demand_json(fork.demand, policy_.state_name);
    json.append(R"(,"status":")").append(to_string(finding.status)) += '"';
    if (finding.lost) return json += R"(,"not_needed":true})";
    if (finding.score) json.append(R"(,"score":)") += dump_json(*finding.score);
    if (!finding.error)
      return json.append(R"(,"result":)").append(cut(finding.result.text(), cap)) += '}';
    json.append(R"(,"error":)") +=
        escape_tags_in_json(dump_json(error_json(*finding.error)["error"]));
    if (!finding.partial->is_null())
      json.append(R"(,"partial":)") += cut(finding.partial.text(), cap);
    return json += '}';
  }

  std::string steps(std::size_t room) {
    std::string json;
    const auto shows = [](const auto& step) { return !step.second->is_null(); };
    const std::size_t share = room / std::max<std::size_t>(std::ranges::count_if(steps_, shows), 1);
    for (const auto& [name, output] : steps_ | std::views::filter(shows)) {
      const std::string key = fmt::format(R"(,"{}":)", name);
      const std::string value = cut(output.text(), share - std::min(share, key.size()));
      if (key.size() + value.size() <= share) json.append(key) += value;
    }
    return json;
  }

  std::string cut(const std::string& json, std::size_t cap) {
    std::string escaped = escape_tags_in_json(json);
    if (escaped.size() <= cap) return escaped;
    is_incomplete_ = true;
    return fit(std::move(escaped), cap);
  }

  std::span<const Fork> forks_;
  const std::map<std::string, Value>& steps_;
  const Policy& policy_;
  std::size_t room_ = 0;
  bool is_incomplete_ = false;
};

}  // namespace

Message tool_result(std::string call_id, std::string tool, std::string json,
                    std::size_t max_bytes) {
  return tool_message(std::move(call_id), std::move(tool), fit(std::move(json), max_bytes));
}

Message error_result(std::string call_id, std::string tool, const Error& error) {
  return tool_message(std::move(call_id), std::move(tool), dump_json(error_json(error)), true);
}

std::string unknown_effect(std::string_view tool) {
  return fmt::format("; {} was under way, and may or may not have taken effect", tool);
}

std::string findings_as_text(std::span<const Fork> forks) {
  std::string text;
  for (const auto& [index, demand, finding] : forks) {
    const Value& result = finding.result;
    std::string own = result->is_string() ? result->get<std::string>() : result.text();
    if (finding.status != ForkStatus::found)
      own = finding.error ? findings_as_text(finding.forks) : "";
    if (!own.empty() && !finding.lost) text.append(text.empty() ? "" : "\n") += own;
  }
  return text;
}

Value results_since(const History& history, std::size_t first) {
  Json results;
  for (const Message* message : history.messages(first)) {
    if (message->role == Role::tool && !message->is_error)
      results.push_back({{"tool", message->tool}, {"result", *data_of(*message)}});
  }
  return Value(std::move(results));
}

Finding failed_finding(Error error) {
  ForkStatus status = ForkStatus::failed;
  if (error.code == ErrorCode::timed_out) status = ForkStatus::timed_out;
  if (error.code == ErrorCode::cancelled) status = ForkStatus::cancelled;
  return {.status = status, .error = std::move(error)};
}

MergeFinished close_results(History history, OpenResults results, std::span<const Fork> forks,
                            std::map<std::string, Value> steps, const Policy& policy) {
  Message& message = results.messages.at(results.dispatch_slot);
  // A note counts against the bound, also one that comes later. Under a small bound there is none.
  const std::size_t bound = policy.limits.dispatch_result_bytes;
  const bool has_room = bound >= 4 * note_bytes;
  if (!has_room) message.parts.resize(1);
  DispatchResult result(forks, steps, policy);
  std::string json = result.write(bound - (has_room ? note_bytes : 0));
  std::string limit = "dispatch_result_bytes";
  // The window would keep only its start, so each result gets its share here.
  constexpr std::size_t least_bytes = 512;
  while (results.room_tokens && json.size() > least_bytes) {
    const std::int64_t tokens = guess_tokens(json);
    if (tokens <= *results.room_tokens) break;
    const std::size_t fitting =
        json.size() * std::max<std::int64_t>(*results.room_tokens, 0) / tokens;
    json = result.write(std::max(fitting, least_bytes));
    limit = "window_tokens";
  }
  message.parts.front() = result_part(std::move(json));
  render(message);
  message = with_hidden(std::move(message), policy.hidden_members);
  for (Message& next : results.messages) history = history.with(std::move(next));
  return {.history = std::move(history),
          .steps = std::move(steps),
          .cut_by = result.is_incomplete() ? limit : ""};
}

}  // namespace tine
