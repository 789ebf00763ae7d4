#include "bench/load/verdict.hpp"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine::load {
namespace {

constexpr double saturated = 0.85;
constexpr const char* highest_rate = "highest_rate";

/// Over turns, executors and retries.
double count_of(const Json& stage, std::string_view cause) {
  double count = 0;
  for (const Json& causes : stage.at("causes")) count += number_at(member(causes, cause), "/count");
  return count;
}

using Note = std::function<void(std::string_view cause, const std::string& message)>;

void check_cpu(const Json& stage, const Json& setup, const Note& note) {
  const double own = number_at(stage, "/cpu_cores");
  const double mock = number_at(stage, "/mock_cpu_cores");
  const double cores = number_at(setup, "/cores");
  // Shares of so short a time are noise, and with no reply the CPU only counted failures.
  if (number_at(stage, "/wall_s") < 0.25 ||
      number_at(stage, "/failed_turns") == number_at(stage, "/turns"))
    return;
  if (mock >= saturated) {
    note("mock",
         fmt::format("The mock used {:.0f}% of its one core, so these figures are partly its own.",
                     100 * mock));
  }
  if (const double threads = number_at(setup, "/threads");
      threads > 0 && own >= saturated * threads) {
    note(
        "runtime_cpu",
        fmt::format("Tine was busy ({:.2f} cores), with its turns on {}. With cores to spare, "
                    "raise `threads`.",
                    own, threads == 1 ? "one event loop" : fmt::format("{} event loops", threads)));
  } else if (mock > 0 && mock < saturated && own + mock >= saturated * cores) {
    note("machine_cpu",
         fmt::format("Tine and the mock together used {:.2f} of this machine's {} cores.",
                     own + mock, cores));
  } else if (const double waiting = number_at(stage, "/cpu_wait_cores"); waiting >= 0.25) {
    note("machine_cpu",
         fmt::format("Tine waited for a core {:.0f}% of the time: the machine is busy.",
                     100 * waiting));
  }
  const double lag_ms = number_at(stage, "/start_lag_ms/p95");
  if (lag_ms > 5 && lag_ms > 0.1 * number_at(stage, "/turn_ms/p95")) {
    note("generator",
         fmt::format("Turns started {:.0f} ms late at p95, which counts in their time.", lag_ms));
  }
}

void check_limits(const Json& stage, const Json& setup, const Note& note) {
  if (const double count = count_of(stage, "file_limit"); count > 0) {
    note("file_limit",
         fmt::format(
             "The limit of {} open files refused {} sockets or traces. Raise it with ulimit -n.",
             number_at(setup, "/file_limit"), count));
  }
  if (const double count = count_of(stage, "overloaded"); count > 0) {
    note("own_limits", fmt::format("Tine's own queues were full {} times: see the causes.", count));
  }
  if (const double width = number_at(setup, "/fork_width");
      width > 0 && width < number_at(stage, "/widest_fork")) {
    note("own_limits",
         fmt::format("limits.fork_width let only {} executors of a fork run at once.", width));
  }
  if (const double offered = number_at(stage, "/offered_turns_per_s"),
      served = number_at(stage, "/turns_per_s");
      served < 0.8 * offered) {
    note("backlog", fmt::format("Turns fell behind: {:.3g} a second came, and {:.3g} were served.",
                                offered, served));
  }
  const double throttles = count_of(stage, "rate_limited");
  if (throttles > 0)
    note("server_rate_limit",
         fmt::format("The server answered 429 {}.",
                     throttles == 1 ? "once" : fmt::format("{} times", throttles)));
  const double wait_ms = number_at(stage, "/queue_wait_ms/p95");
  if (wait_ms > 1 && wait_ms > 0.1 * number_at(stage, "/call_ms/p95")) {
    note("own_limits",
         fmt::format("Calls waited {:.0f} ms at p95 in Tine's admission, {}.", wait_ms,
                     throttles > 0 ? "which slows down after a 429"
                     : number_at(stage, "/quota_turns_per_s") > 0 &&
                             number_at(stage, "/turns_per_s") >
                                 saturated * number_at(stage, "/quota_turns_per_s")
                         ? "which keeps to the server's rate limit"
                         : "for an `admission` setting or a cold prefix"));
  }
}

}  // namespace

double number_at(const Json& json, const char* pointer) {
  const Json::json_pointer place(pointer);
  return json.contains(place) && json[place].is_number() ? json[place].get<double>() : 0;
}

Json find_bottlenecks(const Json& stage, const Json& setup) {
  Json found = Json::array();
  const Note note = [&](std::string_view cause, const std::string& message) {
    found.push_back({{"cause", cause}, {"message", message}});
  };
  check_limits(stage, setup, note);
  check_cpu(stage, setup, note);
  return found;
}

Requirement::Requirement(const std::string& text, const Json& example_stage)
    : text_(one_line(text)) {
  const std::size_t sign = std::min(text.find_first_of("<>"), text.size());
  std::string_view bound = std::string_view(text).substr(std::min(sign + 1, text.size()));
  is_upper_bound_ = text[sign] == '<';
  is_strict_ = !bound.starts_with('=');
  bound = trim(bound.substr(is_strict_ ? 0 : 1));
  const char* end = std::from_chars(bound.data(), bound.data() + bound.size(), bound_).ptr;
  if (bound.empty() || end != bound.data() + bound.size() || !std::isfinite(bound_)) {
    throw Exception(
        ErrorCode::bad_setting,
        fmt::format("--require takes a bound such as 'turn_ms.p99<=500', not \"{}\"", text_));
  }
  std::vector<std::string> known{highest_rate};
  for (const Json figures = example_stage.flatten(); const auto& [path, value] : figures.items()) {
    if (value.is_number() || example_stage[Json::json_pointer(path)].is_null())
      known.push_back(replace_all(path.substr(1), "/", "."));
  }
  const std::string name(trim(text.substr(0, sign)));
  if (std::ranges::count(known, name) == 0) {
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("--require: there is no figure {}; {}", one_line(name),
                                suggest_nearest(name, known)));
  }
  figure_ = Json::json_pointer('/' + replace_all(name, ".", "/"));
}

Json Requirement::check(const Json& report) const {
  const bool is_rate = figure_.back() == highest_rate;
  std::optional<double> worst;
  for (const Json& part : report.at(is_rate ? "highest_rates" : "stages")) {
    const Json& value = is_rate ? part.at("complete_turns_per_s") : part.at(figure_);
    if (!value.is_number()) return {{"require", text_}, {"met", false}, {"worst", nullptr}};
    if (!worst || is_upper_bound_ == (value > *worst)) worst = value.get<double>();
  }
  const bool met = worst && (*worst == bound_ ? !is_strict_ : is_upper_bound_ == (*worst < bound_));
  return {{"require", text_}, {"met", met}, {"worst", worst.value_or(0)}};
}

}  // namespace tine::load
