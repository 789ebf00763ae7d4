#include "bench/load/findings.hpp"

#include <fmt/format.h>

#include "bench/load/verdict.hpp"
#include "bench/load/wording.hpp"
#include "protocols/json.hpp"

namespace tine::load {
namespace {

using enum Remark::Tone;

/// Such as "unreachable (9 of 10): cannot connect".
std::string main_cause(const Json& causes) {
  std::string code;
  double most = 0;
  double all = 0;
  for (const auto& [name, cause] : causes.items()) {
    const double count = number_at(cause, "/count");
    all += count;
    if (count > most) std::tie(code, most) = std::pair(name, count);
  }
  const std::string share = most < all ? fmt::format(", {} of {}", figure(most), figure(all)) : "";
  return fmt::format("{} ({}{})", text_member(member(causes, code), "example"), code, share);
}

void add_failures(const Json& report, std::vector<Remark>& findings) {
  const auto share = [](const Json& part, const Json& whole, std::string_view things) {
    return part == whole ? fmt::format("All {} ({})", things, figure(whole))
                         : fmt::format("{} of {} {}", figure(part), figure(whole), things);
  };
  const Json& causes = report["causes"];
  if (report["failed_turns"] > 0) {
    findings.push_back(
        {fmt::format("{} failed: {}.", share(report["failed_turns"], report["turns"], "turns"),
                     main_cause(causes["failed_turns"])),
         bad});
  }
  if (report["failed_executors"] > 0) {
    findings.push_back(
        {fmt::format("{} failed: {}.",
                     share(report["failed_executors"], report["executors"], "executors"),
                     main_cause(causes["failed_executors"])),
         bad});
  } else if (report["partial_turns"] > 0) {
    findings.push_back({share(report["partial_turns"], report["turns"], "turns") +
                            " gave only a partial answer. --keep-traces keeps what shows why.",
                        bad});
  }
  for (const auto& [name, tool] : report["tools"].items()) {
    if (tool["failed"] == 0) continue;
    findings.push_back(
        {fmt::format("{} failed: {}.", share(tool["failed"], tool["calls"], "calls of " + name),
                     main_cause(tool["causes"])),
         bad});
  }
}

std::string flags_to_confirm(const Json& stage, const Json& setup) {
  std::string flags;
  if (member(member(setup, "settings"), "--forks").is_string())
    flags = fmt::format("--forks {} ", stage["forks"].dump());
  if (!stage["rate"].is_null()) flags += fmt::format("--rate {} ", stage["rate"].get<double>());
  if (!stage["concurrency"].is_null())
    flags += fmt::format("--concurrency {} ", stage["concurrency"].dump());
  return flags + fmt::format("--duration-s {}", number_at(stage, "/verdict/needed_s"));
}

void add_rate(const Json& best, const Json& report, std::vector<Remark>& findings) {
  const Json& stages = report["stages"];
  const std::string width =
      best["forks"].is_null() ? "" : " at " + figure(best["forks"]) + " forks";
  const std::string goal = "99% of turns " + goal_of(report["setup"]);
  const auto of_width = [&](const Json& stage) { return stage["forks"] == best["forks"]; };
  if (!best["stage"].is_null()) {
    findings.push_back(
        {fmt::format("Highest steady rate{} with {}: {} turns/s (stage {}).", width, goal,
                     figure(best["complete_turns_per_s"]), figure(best["stage"])),
         good});
  } else if (std::ranges::all_of(stages, [&](const Json& stage) {
               return !of_width(stage) || stage["verdict"]["state"] == "missed";
             })) {
    findings.push_back({fmt::format("No stage{} had {}.", width, goal), bad});
  } else {
    findings.push_back({fmt::format("No rate{} is confirmed for {}.", width, goal), doubtful});
  }
  for (std::size_t number = 1; number <= stages.size(); ++number) {
    const Json& stage = stages[number - 1];
    const std::string state = stage["verdict"]["state"];
    const std::string why = stage["verdict"]["message"];
    if (best["unconfirmed_stage"] == number) {
      findings.push_back({fmt::format("Stage {} was too short: {}. To confirm it, run it with {}.",
                                      number, why, flags_to_confirm(stage, report["setup"])),
                          doubtful});
    } else if (of_width(stage) && (state == "over_quota" || state == "slowing")) {
      findings.push_back({fmt::format("Stage {} would not last: {}.", number, why), doubtful});
    }
  }
}

std::vector<std::string> changes_in(const Json& stage, std::string_view verdict) {
  std::vector<std::string> titles;
  for (const Json& change : stage["figures"]) {
    if (change["verdict"] == verdict) titles.push_back(change["title"]);
  }
  return titles;
}

}  // namespace

std::vector<Remark> findings_of(const Json& report) {
  std::vector<Remark> findings;
  add_failures(report, findings);
  const bool has_stages = report["stages"].size() > 1;
  const bool has_answers = report["failed_turns"] < report["turns"];
  const bool seeks_rate = report["stages"].size() > report["highest_rates"].size() ||
                          !member(report["setup"], "target_ms").is_null() ||
                          report["requirements"].dump().find("highest_rate") != std::string::npos;
  for (const Json& best : report["highest_rates"]) {
    if (has_answers && (seeks_rate || !best["stage"].is_null())) add_rate(best, report, findings);
  }
  for (const Json& found : report["bottlenecks"]) {
    findings.push_back(
        {fmt::format("Bottleneck{}: {}", has_stages ? " in stage " + figure(found["stage"]) : "",
                     text_member(found, "message")),
         doubtful});
  }
  // Beside a failure or a missed target, it would read as if all were well.
  if (report["bottlenecks"].empty() && has_answers &&
      std::ranges::count(findings, bad, &Remark::tone) == 0)
    findings.push_back(
        {"No bottleneck was seen in Tine's limits, its CPU, the file limit or a mock."});
  for (const Json& note : report["notes"]) findings.push_back({note});
  for (const Json& check : report["requirements"]) {
    const bool is_met = check["met"] == true;
    const std::string worst = check["worst"].is_null() ? "there is no such figure in this run"
                                                       : "the worst was " + figure(check["worst"]);
    findings.push_back({fmt::format("{}: {} ({}).", is_met ? "Met" : "NOT MET",
                                    text_member(check, "require"), worst),
                        is_met ? good : bad});
  }
  return findings;
}

std::vector<Remark> findings_of_comparison(const Json& comparison) {
  std::vector<Remark> findings;
  for (const auto& [verdict, word, tone] :
       {std::tuple{"worse", "Worse", bad}, {"better", "Better", good}}) {
    for (const Json& stage : comparison["stages"]) {
      if (const auto titles = changes_in(stage, verdict); !titles.empty()) {
        findings.push_back({fmt::format("{} at {}: {}.", word, text_member(stage, "name"),
                                        fmt::join(titles, "; ")),
                            tone});
      }
    }
  }
  if (comparison["stages"].empty())
    findings.push_back({"The reports have no stage with the same load.", doubtful});
  if (findings.empty()) findings.push_back({"No figure changed by more than 10%.", good});
  for (const Json& rate : comparison["highest_rates"]) {
    if (rate["before"].is_null() && rate["after"].is_null()) continue;
    const auto said = [](const Json& value) {
      return value.is_null() ? "none confirmed" : figure(value) + " turns/s";
    };
    findings.push_back(
        {fmt::format("Highest steady rate{}: {} before, {} after.",
                     rate["forks"].is_null() ? "" : " at " + figure(rate["forks"]) + " forks",
                     said(rate["before"]), said(rate["after"]))});
  }
  for (const auto& [side, names] : comparison["unmatched"].items()) {
    if (names.empty()) continue;
    findings.push_back({fmt::format("Run only {}, and so not compared: {}.", side,
                                    fmt::join(names.get<std::vector<std::string>>(), "; ")),
                        doubtful});
  }
  return findings;
}

}  // namespace tine::load
