#include "apps/cli/console.hpp"

#include <chrono>
#include <cstdio>
#include <mutex>

#include <fmt/format.h>

#include "apps/cli/approval.hpp"
#include "apps/cli/invocation.hpp"
#include "apps/cli/shopping.hpp"
#include "protocols/agent_id.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

constexpr std::size_t max_detail_bytes = 100;
constexpr std::size_t max_held_bytes = std::size_t{1} << 20;

std::mutex stderr_mutex;
std::optional<std::string> held_lines;  ///< Set while a question is open.
bool shows_status = false;

/// What goes before any other text.
std::string end_of_status() {
  return std::exchange(shows_status, false) ? "\r\x1B[K" : "";
}

std::string describe_demand(const Json& demand) {
  if (!member(demand, "task").is_string()) return dump_json(demand);
  const std::string platform = text_member(demand, "platform");
  return text_member(demand, "task") + (platform.empty() ? "" : " on " + platform);
}

std::string describe_finding(const Finding& finding) {
  if (finding.lost) return "not needed";
  if (finding.error) return "failed     " + finding.error->message;
  if (finding.status == ForkStatus::found && finding.data->is_null() &&
      !finding.result->is_string())
    return "reports    " + finding.result.text();
  if (finding.result->is_string()) return "reports    " + finding.result->get<std::string>();
  const std::vector<std::string> offers = cards().found(*finding.data);
  return offers.empty() ? "not found" : fmt::format("found      {}", fmt::join(offers, ", "));
}

/// "" for what needs no line.
std::string describe(const Progress& progress) {
  switch (progress.kind) {
    case Progress::Kind::fork_started:
      return "started    " + describe_demand(*progress.fork->demand);
    case Progress::Kind::tool_called:
      return fmt::format("calls      {} {}", progress.text, progress.arguments.text());
    case Progress::Kind::fork_finished:
      return describe_finding(progress.fork->finding);
    case Progress::Kind::merging:
      return "started";
    case Progress::Kind::notice:
      return "answers from the data: " + progress.text;
    case Progress::Kind::limit:
      return "at a limit: " + progress.text;
    default:
      break;
  }
  return "";
}

std::string lane_of(const std::string& agent) {
  const AgentId id = AgentId::parse(agent);
  if (id.kind() == AgentId::Kind::root) return "main agent";
  return id.kind() == AgentId::Kind::merge
             ? "merge"
             : fmt::format("{} {}", id.attempt() == AgentId::twin ? "twin" : "executor",
                           id.index());
}

void print_answer(const TurnResult& result) {
  if (!result.answer.text.empty()) print_line(printable(result.answer.text));
  for (const auto& [id, tool, arguments] : result.pending)
    print_line(fmt::format("{} waits for approval: {} {}", id, tool, shown_safely(*arguments)));
  if (!result.answer.items->empty() || !result.answer.sources->empty()) print_line("");
  for (const Json& source : *result.answer.sources) print_line(describe_source(source));
  for (std::size_t position = 1; const Json& card : *result.answer.items) {
    const std::vector<std::string> lines = cards().in_terminal(card);
    print_line(fmt::format("{:2}. {}", position++, fmt::join(lines, "\n")));
  }
}

}  // namespace

void print_line(std::string_view text) {
  const std::string line = with_controls_escaped(text);
  if (std::fwrite(line.data(), 1, line.size(), stdout) == line.size() &&
      std::fputc('\n', stdout) != EOF && std::fflush(stdout) == 0) {
    return;
  }
  throw Exception(ErrorCode::storage, "cannot write to standard output");
}

int print_json(const Json& json) {
  print_line(dump_json(json));
  return exit_status::done;
}

Listener show_progress(std::string heading) {
  using Clock = std::chrono::steady_clock;
  return [heading = std::move(heading), started = Clock::now()](const Progress& progress) mutable {
    if (!heading.empty()) print_to_stderr(std::exchange(heading, ""));
    const std::string what = describe(progress);
    if (what.empty()) return;
    const std::chrono::duration<double> elapsed = Clock::now() - started;
    const bool is_cause = progress.kind == Progress::Kind::notice ||
                          progress.kind == Progress::Kind::limit || what.starts_with("failed");
    print_to_stderr(fmt::format("{:7.3f} s  {:<12}{}", elapsed.count(), lane_of(progress.agent),
                                is_cause ? one_line(what) : one_line(what, max_detail_bytes)));
  };
}

void print_result(const TurnResult& result, const std::string& provider, bool as_json) {
  if (as_json) {
    Json json = result_json(result);
    if (!provider.empty()) json["provider"] = provider;
    print_json(json);
  } else {
    if (result.resumed) print_result(*result.resumed, provider, false);
    print_answer(result);
    if (const std::string usage = describe_usage(result.usage); !usage.empty())
      print_to_stderr("Tokens: " + usage);
  }
  if (result.error) print_error(*result.error);
}

std::string describe_usage(const Usage& usage) {
  if (usage.input_tokens == 0) return "";
  const auto share = cached_share(usage);
  return fmt::format(
      "{} in ({}), {} out{}{}", usage.input_tokens,
      share ? fmt::format("{:.0f}% cached", 100 * *share) : "cache not reported",
      usage.output_tokens, usage.cost ? fmt::format(", cost {:.6f}", *usage.cost) : "",
      usage.uncounted_calls > 0 ? fmt::format(", {} calls not counted", usage.uncounted_calls)
                                : "");
}

OpenQuestion::OpenQuestion(const std::string& text) {
  const std::scoped_lock lock(stderr_mutex);
  std::ignore = std::fputs((end_of_status() + with_controls_escaped(text)).c_str(), stderr);
  held_lines.emplace();
}

OpenQuestion::~OpenQuestion() {
  const std::scoped_lock lock(stderr_mutex);
  std::ignore = std::fputs(std::exchange(held_lines, std::nullopt)->c_str(), stderr);
}

void show_status(const std::string& line) {
  const std::scoped_lock lock(stderr_mutex);
  if (held_lines) return;
  std::ignore = std::fputs((end_of_status() + line).c_str(), stderr);
  shows_status = !line.empty();
}

void print_to_stderr(const std::string& text) {
  const std::string line = with_controls_escaped(text);
  const std::scoped_lock lock(stderr_mutex);
  if (!held_lines) {
    std::ignore = std::fputs((end_of_status() + line + '\n').c_str(), stderr);
  } else if (held_lines->size() < max_held_bytes) {
    held_lines->append(line) += '\n';
  }
}

void print_notice(const std::string& line) {
  print_to_stderr("tine: " + printable(line));
}

void print_error(const Error& error) {
  print_notice(error.message);
}

}  // namespace tine::cli
