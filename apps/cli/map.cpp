#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include "actors/jobs/report.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/setup.hpp"
#include "protocols/text.hpp"
#include "tine/job.hpp"
#include "tine/rows.hpp"

namespace tine::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

struct MapFlags {
  std::string file;
  std::string encoding;
  JobOptions job;
};

/// Redrawn in place on a terminal, and a line now and then in a log.
std::function<void(const JobReport&)> progress_bar() {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const std::chrono::milliseconds period = is_terminal ? 200ms : 10s;
  return [is_terminal, period,
          due = std::chrono::steady_clock::time_point()](const JobReport& report) mutable {
    const auto now = std::chrono::steady_clock::now();
    if (now < due) return;
    due = now + period;
    is_terminal ? show_status(jobs::progress_line(report))
                : print_to_stderr(jobs::progress_line(report));
  };
}

/// The library's words, with this command's flags.
std::string with_flags(std::string message) {
  for (const auto& [words, flag] :
       {std::pair("keep what is done", "--keep-done"),
        {"or to restart", "--restart"},
        {"restart to overwrite it", "--restart"},
        {"bad rows skipped", "--skip-bad-rows"},
        {"give it a store", "--store"},
        {"for input and output", "--set prices.input=X --set prices.output=X"}})
    message = replace_all(message, words, fmt::format("{} ({})", words, flag));
  return message;
}

std::string next_step(const JobReport& report, const JobOptions& job) {
  switch (report.status) {
    case JobStatus::tried:
      if (report.finished() == report.rows)
        return "only the reduce is left; run it without --trial";
      return fmt::format(
          "the rest would take about {}{}; run it without --trial to go on",
          jobs::duration_text(report.seconds_left.value_or(0)),
          report.expected_cost
              ? fmt::format(", and the whole job would cost about {:.4f}", *report.expected_cost)
              : "");
    case JobStatus::capped:
      return report.message +
             "; run it with a higher --max-cost, or a lower request.max_output_tokens, to go on";
    case JobStatus::failing:
      return report.message +
             (report.finished() < report.rows
                  ? "; mend that and run it with --retry-failed, or with --keep-going"
                  : "");
    case JobStatus::stopped:
      return "stopped; the same command goes on from here";
    case JobStatus::running:
    case JobStatus::done:
      break;
  }
  return report.failed == 0
             ? ""
             : fmt::format("{} says why each row failed; --retry-failed runs those again",
                           job.out.string());
}

int exit_status_of_job(const JobReport& report) {
  if (report.status == JobStatus::stopped) return exit_status::interrupted;
  const bool has_only_failures = report.failed > 0 && report.failed == report.finished();
  const bool has_ended = report.status == JobStatus::done || report.status == JobStatus::tried;
  return has_ended && !has_only_failures ? exit_status::done : exit_status::run_failed;
}

void print_report(const JobReport& report, const JobOptions& job, bool as_json) {
  if (as_json) {
    print_json(jobs::report_json(report));
  } else {
    if (report.answer) print_line(printable(report.answer->text));
    print_to_stderr(fmt::format("{} of {} rows: {} found, {} not found, {} failed",
                                report.finished(), report.rows, report.found, report.not_found,
                                report.failed));
    if (const std::string usage = describe_usage(report.usage); !usage.empty())
      print_to_stderr("Tokens: " + usage);
  }
  if (const std::string step = next_step(report, job); !step.empty()) print_notice(step);
}

int map_rows(const Invocation& invocation, const MapFlags& flags) {
  const fs::path file = flags.file;
  JobOptions job = flags.job;
  if (std::error_code ignored; fs::equivalent(file, job.out, ignored))
    throw Exception(ErrorCode::bad_input, "--out must not be the file that is read");
  // The same on every machine.
  if (job.name.empty() && !invocation.settings.store.empty())
    job.name = one_line(
        file.filename().string() + " " + fs::path(invocation.app_file).filename().string(), 200);
  Invocation wide = invocation;
  int& calls = wide.settings.admission.concurrency;
  if (calls == AdmissionSettings().concurrency) calls = std::max(calls, job.concurrency);
  if (wide.settings.threads == 0)
    wide.settings.threads =
        static_cast<int>(std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U));
  wide.settings.memory.curate = false;
  RuntimeOptions options = make_turn_options(wide);
  Application application = make_application(wide);

  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));
  std::stop_source stop;
  interrupts.on_interrupt([stop] {
    print_notice("waiting for the calls under way; Ctrl-C again ends at once");
    stop.request_stop();
  });
  job.stop = stop.get_token();
  job.on_progress = progress_bar();
  JobReport report;
  try {
    report = runtime.map(rows_in_file(file, flags.encoding, make_log(wide.settings)), job);
  } catch (const Exception& cause) {
    show_status("");
    throw Exception(cause.error().code, with_flags(cause.what()));
  }
  show_status("");
  print_report(report, job, invocation.json);
  return exit_status_of_job(report);
}

}  // namespace

void add_map_command(CLI::App& parent) {
  auto& command = add_command(
      parent, "map", "Run an executor for each row of a file; the same command resumes", map_rows);
  MapFlags& flags = command.flags;
  JobOptions& job = flags.job;
  command.add_option("FILE", flags.file, "CSV with a header, or JSON Lines")->required();
  command.add_option("--out", job.out, "The results: JSON Lines, or CSV if it ends in .csv")
      ->type_name("FILE")
      ->required();
  command.add_option("--key", job.key, "Names a row (its number)")->type_name("COLUMN");
  command.add_option("--attach", job.attach, "It holds the path of a picture or a PDF; repeatable")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  command.add_option("--concurrency", job.concurrency, "Rows at once (64)")->type_name("N");
  command.add_option("--max-cost", job.max_cost, "Of all the job's runs together")
      ->type_name("X")
      ->check(CLI::Range(1e-9, 1e9).description(""));
  command.add_option("--trial", job.trial, "Run so many rows, and estimate the whole")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  command.add_option("--reduce", job.reduce, "Ask this of all the results")->type_name("TEXT");
  command.add_flag("--retry-failed", job.retry_failed, "Run the rows that have failed again");
  auto* keep = command.add_flag_callback(
      "--keep-done", [&job] { job.earlier = JobOptions::Earlier::keep; },
      "Go on although the agent or the rows have changed");
  command
      .add_flag_callback(
          "--restart", [&job] { job.earlier = JobOptions::Earlier::restart; },
          "Forget what is done")
      ->excludes(keep);
  command.add_flag("--skip-bad-rows", job.skip_bad_rows, "Report them, and run the others");
  command.add_flag_callback(
      "--keep-going", [&job] { job.stop_if_failing = false; }, "Even if nearly every row fails");
  command.add_option("--name", job.name, "Of the job in --store or the data folder")
      ->type_name("NAME");
  command.add_option("--encoding", flags.encoding, "Such as windows-1251")->type_name("NAME");
  command.add_catalog_options();
  command.add_model_options();
  command.add_agent_options();
}

}  // namespace tine::cli
