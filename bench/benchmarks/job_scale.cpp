// Jobs whose rows are the standard turn's executors: their time and memory, how soon one is at work
// after kill -9, and how much of a rate limit one uses.
//
//     build/bench/job_scale
//     build/bench/job_scale URL ROWS     one job against that mock, for bench/peers/jobs

#include <csignal>
#include <fstream>
#include <span>

#include <fmt/format.h>

#include "bench/benchmarks/child.hpp"
#include "bench/benchmarks/measure.hpp"
#include "bench/mock/server.hpp"
#include "bench/mock/standard_turn.hpp"
#include "tine/rows.hpp"
#include "tine/runtime.hpp"

namespace tine::bench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

MockReply reply_to(const MockRequest& request) {
  return {standard_reply(request.history, request.tools)};
}

fs::path write_rows(const fs::path& folder, int rows) {
  const fs::path path = folder / fmt::format("{}.csv", rows);
  std::ofstream file(path);
  file << "id,task\n";
  for (int row = 0; row < rows; ++row)
    file << fmt::format("sku-{0},look into part {0} of the question\n", row);
  return path;
}

JobReport run_job(const fs::path& rows, const ProviderOptions& provider, JobOptions job = {}) {
  job.out = fs::path(rows).replace_extension(".jsonl");
  job.key = "id";
  return Runtime(standard_application(false), {http_provider(provider)})
      .map(rows_in_file(rows), job);
}

void measure_scale(const fs::path& folder, const std::string& url) {
  std::optional<double> first_pace;
  for (const int rows : {100'000, 1'000'000}) {
    const fs::path file = write_rows(folder, rows);
    const Cost cost = in_child([&] { return run_job(file, {.base_url = url}).found == rows; });
    const double pace = cost.seconds / rows;
    first_pace = first_pace.value_or(pace);
    fmt::print("{:>7} rows: {:.1f} s ({:.2f}x for each row), {:.0f} MB\n", rows, cost.seconds,
               pace / *first_pace, cost.megabytes);
  }
}

/// The last rows of the large job are made new, and that run is killed among them.
void measure_resume(const fs::path& folder, const std::string& url) {
  constexpr int rows = 1'000'000;
  const fs::path file = folder / fmt::format("{}.csv", rows);
  std::ofstream more(file, std::ios::app);
  for (int row = 0; row < 50'000; ++row) more << fmt::format("new-{0},look into {0}\n", row);
  more.close();
  in_child(
      [&] {
        const auto kill_later = [](const JobReport& report) {
          if (report.finished() > rows + 10'000) std::ignore = std::raise(SIGKILL);
        };
        run_job(file, {.base_url = url},
                {.earlier = JobOptions::Earlier::keep, .on_progress = kill_later});
        return false;
      },
      SIGKILL);
  const Cost cost = in_child([&] {
    const auto start = Clock::now();
    bool is_at_work = false;
    const auto watch = [&](const JobReport& report) {
      if (report.rows_per_s > 0 && !std::exchange(is_at_work, true))
        fmt::print("After kill -9, with a million rows done: a new result after {:.2f} s",
                   seconds_since(start));
    };
    return run_job(file, {.base_url = url}, {.on_progress = watch}).status == JobStatus::done;
  });
  fmt::print(", {:.0f} MB\n", cost.megabytes);
}

void measure_rate(const fs::path& folder) {
  constexpr double limit = 12'000;
  const MockServer server(
      {.script = reply_to, .delay = 100ms, .limits = {.requests_per_minute = limit}});
  const fs::path file = write_rows(folder, 6000);
  const auto start = Clock::now();
  run_job(file, {.base_url = server.base_url(), .admission = {.requests_per_minute = limit}});
  const double minutes = seconds_since(start) / 60;
  const MockStats stats = server.stats();
  fmt::print("A limit of {} requests a minute: {:.1f}% used, {} of {} calls refused\n", limit,
             100 * static_cast<double>(stats.requests - stats.refused) / minutes / limit,
             stats.refused, stats.requests);
}

void report(const fs::path& folder) {
  const Child mock([](const Child::Announce& announce) {
    const MockServer server({.script = reply_to, .cache = CacheKind::none});
    announce(server.base_url());
  });
  measure_scale(folder, mock.url);
  measure_resume(folder, mock.url);
  measure_rate(folder);
}

void report_cpu(const fs::path& folder, const std::string& url, int rows) {
  const fs::path file = write_rows(folder, rows);
  const auto start = Clock::now();
  const double cpu = cpu_seconds_of(getpid());
  if (run_job(file, {.base_url = url}).found != rows) throw std::runtime_error("rows have failed");
  fmt::print("{{\"cpu_s\": {}, \"wall_s\": {}}}\n", cpu_seconds_of(getpid()) - cpu,
             seconds_since(start));
}

}  // namespace
}  // namespace tine::bench

int main(int count, char** words) {
  using namespace tine::bench;
  const std::span arguments(words, count);
  return in_scratch_folder([&](const std::filesystem::path& folder) {
    count == 3 ? report_cpu(folder, arguments[1], std::stoi(arguments[2])) : report(folder);
  });
}
