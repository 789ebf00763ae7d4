#include <fmt/format.h>

#include "agents/eval/cases.hpp"
#include "agents/eval/scoring.hpp"
#include "apps/cli/approval.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/prompt_version.hpp"
#include "apps/cli/setup.hpp"
#include "protocols/findings.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

using eval::Score;

struct EvalFlags {
  std::string file;
  eval::CaseSet set;  ///< What that file holds.
  std::string prompt;
  std::string against;
  std::string kept_traces;
};

Json score_json(const Score& score) {
  return {{"passed", score.passed()},
          {"honest", score.is_honest},
          {"constraints", {{"met", score.constraints.met}, {"of", score.constraints.of}}},
          {"quality", {{"met", score.quality.met}, {"of", score.quality.of}}},
          {"score", score.value()},
          {"usage", usage_json(score.usage)},
          {"failures", score.failures},
          {"trace", score.trace}};
}

Json totals_json(const std::vector<Score>& scores) {
  Usage usage;
  double sum = 0;
  for (const Score& score : scores) {
    usage += score.usage;
    sum += score.value();
  }
  return {{"cases", scores.size()},
          {"passed", std::ranges::count_if(scores, &Score::passed)},
          {"dishonest", std::ranges::count(scores, false, &Score::is_honest)},
          {"score", sum / static_cast<double>(scores.size())},
          {"usage", usage_json(usage)}};
}

std::string_view change_of(const Score& now, const Score& before) {
  const std::strong_ordering order = now.compared_with(before);
  if (std::is_eq(order)) return "same";
  return std::is_gt(order) ? "better" : "worse";
}

void print_row(const Score& score, std::string_view label) {
  print_line(fmt::format("{:<6}  {:<6}  {:>11}  {:>7}  {:>5}  {:>7}  {}",
                         score.passed() ? "pass" : "FAIL", score.is_honest ? "yes" : "NO",
                         fmt::format("{}/{}", score.constraints.met, score.constraints.of),
                         fmt::format("{}/{}", score.quality.met, score.quality.of),
                         score.usage.model_calls,
                         score.usage.input_tokens + score.usage.output_tokens, one_line(label)));
  for (const std::string& failure : score.failures) print_line("        " + one_line(failure));
}

void print_totals(std::string_view label, const Json& totals) {
  const Json& usage = totals["usage"];
  print_line(fmt::format(
      "{}{} of {} passed, {} dishonest; score {:.3f}; {} model calls, {} tokens in and {} out",
      label, totals["passed"].dump(), totals["cases"].dump(), totals["dishonest"].dump(),
      totals["score"].get<double>(), usage["model_calls"].dump(), usage["input_tokens"].dump(),
      usage["output_tokens"].dump()));
}

int evaluate(const Invocation& invocation, const EvalFlags& flags) {
  const bool plays = flags.set.has_replies && invocation.settings.provider == "rules";
  RuntimeOptions options =
      plays ? make_runtime_options(invocation.settings) : make_turn_options(invocation);
  if (plays) {
    options.provider.reset();
    options.approve = terminal_approver(invocation);
  }
  // The cases' sessions stay out of the user's own data.
  options.data_dir = flags.kept_traces;
  options.store.clear();
  options.memory.curate = false;
  const Application application = make_application(invocation);
  Interrupts interrupts;
  eval::Examiner examiner(with_prompt(application, invocation, flags.prompt).application, options);
  std::optional<eval::Examiner> baseline;
  if (!flags.against.empty())
    baseline.emplace(with_prompt(application, invocation, flags.against).application, options);

  const std::stop_source stop;
  const auto watch = [&](const Turn& turn) {
    interrupts.on_interrupt([turn, stop] {
      stop.request_stop();
      turn.cancel();
    });
    if (stop.stop_requested()) turn.cancel();
  };
  if (!invocation.json) print_line("Result  Honest  Constraints  Quality  Calls   Tokens  Case");
  std::vector<Score> scores;
  std::vector<Score> earlier;
  Json cases = Json::array();
  std::map<std::string_view, int> changes{{"better", 0}, {"same", 0}, {"worse", 0}};
  for (const eval::Case& one : flags.set.cases) {
    const Score& score = scores.emplace_back(examiner.run(one, watch));
    if (baseline) earlier.push_back(baseline->run(one, watch));
    if (stop.stop_requested()) return exit_status::interrupted;
    Json& json = cases.emplace_back(score_json(score));
    json["name"] = one.name;
    if (!baseline) {
      if (!invocation.json) print_row(score, one.name);
      continue;
    }
    const std::string_view change = change_of(score, earlier.back());
    ++changes[change];
    json.update({{"against", score_json(earlier.back())}, {"change", change}});
    if (invocation.json) continue;
    print_row(score, fmt::format("{}: {}", one.name, change));
    print_row(earlier.back(), "(against)");
  }

  Json report{{"version", 1}, {"cases", cases}, {"totals", totals_json(scores)}};
  if (baseline) report.update({{"against", totals_json(earlier)}, {"changes", changes}});
  invocation.json ? void(print_json(report)) : print_totals("\n", report["totals"]);
  if (baseline && !invocation.json) {
    print_totals("Against: ", report["against"]);
    print_line(fmt::format("{} better, {} the same, {} worse", changes["better"], changes["same"],
                           changes["worse"]));
  }
  if (std::ranges::none_of(scores, &Score::is_complete)) return exit_status::run_failed;
  const bool is_good =
      baseline ? changes["worse"] == 0 : std::ranges::all_of(scores, &Score::passed);
  return is_good ? exit_status::done : exit_status::check_failed;
}

}  // namespace

void add_eval_command(CLI::App& parent) {
  auto& command = add_command(parent, "eval", "Run and score a set of conversations", evaluate);
  EvalFlags& flags = command.flags;
  command.add_option("FILE", flags.file, "The cases, in YAML")->required();
  command.add_catalog_options();
  command.add_model_options();
  command.add_app_option();
  command.add_approve_option();
  add_prompt_option(command, flags.prompt);
  command.add_option("--against", flags.against, "Compare with this prompt, case by case")
      ->type_name("FILE");
  command.add_option("--keep-traces", flags.kept_traces, "In this folder")->type_name("DIR");
  // The cases may name the agent, whose file is read before the command runs.
  command.callback([&command, &flags] {
    flags.set = eval::CaseSet::read(flags.file);
    command.fall_back_on(flags.set.app, flags.set.catalogs);
  });
}

}  // namespace tine::cli
