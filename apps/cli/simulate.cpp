#include <atomic>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/shopping.hpp"
#include "apps/cli/traces.hpp"
#include "protocols/limits.hpp"

namespace tine::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t usual_seeds = 2000;
constexpr std::uint64_t seeds_per_notice = 50'000;

struct SimulateFlags {
  std::optional<std::uint64_t> seeds;
  std::optional<std::uint64_t> seed;
  std::string trace_copy;
};

struct Campaign {
  std::uint64_t seeds = 0;
  simulation::Tally tally;
  std::optional<std::uint64_t> failing_seed;  ///< The lowest, whatever the number of threads.
};

Campaign run_seeds(const simulation::Simulator& simulator, std::uint64_t first, std::uint64_t count,
                   int threads) {
  Campaign campaign;
  std::mutex mutex;
  std::atomic<std::uint64_t> next = first;
  std::atomic<bool> failed = false;
  const auto work = [&] {
    for (std::uint64_t seed = 0; !failed && (seed = next++) < first + count;) {
      const simulation::Run run = simulator.run(seed);
      const std::scoped_lock lock(mutex);
      for (const auto& [name, times] : run.tally) campaign.tally[name] += times;
      if (++campaign.seeds % seeds_per_notice == 0)
        print_notice(fmt::format("{} seeds", campaign.seeds));
      if (run.violation.empty()) continue;
      failed = true;
      campaign.failing_seed = std::min(seed, campaign.failing_seed.value_or(seed));
    }
  };
  std::vector<std::jthread> workers(threads);
  for (std::jthread& worker : workers) worker = std::jthread(work);
  workers.clear();
  return campaign;
}

std::string write_trace(const Invocation& invocation, const SimulateFlags& flags,
                        std::uint64_t seed, const std::string& trace) {
  std::string file = flags.trace_copy;
  if (file.empty()) {
    const fs::path folder = fs::path(invocation.settings.data) / "simulations";
    fs::create_directories(folder);
    file = folder / fmt::format("seed-{}.jsonl", seed);
  }
  require_writable(file, invocation.settings);
  if (!(std::ofstream(file, std::ios::binary) << trace << std::flush))
    throw Exception(ErrorCode::storage, "cannot write " + file);
  return file;
}

int simulate(const Invocation& invocation, const SimulateFlags& flags) {
  require_between("threads", invocation.settings.threads, 0, 256);
  const std::uint64_t first = flags.seed.value_or(1);
  const std::uint64_t count = flags.seeds.value_or(flags.seed ? 1 : usual_seeds);
  const simulation::Simulator simulator(simulated_subject());
  const auto [seeds, tally, failing_seed] =
      run_seeds(simulator, first, count, std::max(invocation.settings.threads, 1));

  Json report{{"seeds", seeds}, {"failures", Json::array()}};
  std::vector<std::string> counts;
  for (const auto& [name, times] : tally) {
    report["counts"][name] = times;
    counts.push_back(fmt::format("{:>12}  {}", times, name));
  }
  std::string verdict = fmt::format("No rule was broken. Seeds: {}.", seeds);
  if (failing_seed) {
    const simulation::Run run = simulator.run(*failing_seed);
    const std::string trace = write_trace(invocation, flags, *failing_seed, run.trace);
    report["failures"].push_back(
        {{"seed", *failing_seed}, {"violation", run.violation}, {"trace", trace}});
    verdict = fmt::format(
        "Seed {0} fails: {1}\nIts trace is {2}. Run it again with: tine simulate --seed {0}",
        *failing_seed, run.violation, trace);
  } else if (count == 1 && !flags.trace_copy.empty()) {
    write_trace(invocation, flags, first, simulator.run(first).trace);
  }
  print_line(invocation.json ? report.dump()
                             : fmt::format("{}\n{}", fmt::join(counts, "\n"), verdict));
  return failing_seed ? exit_status::check_failed : exit_status::done;
}

}  // namespace

void add_simulate_command(CLI::App& parent) {
  auto& command =
      add_command(parent, "simulate", "Run sessions with faults in virtual time", simulate);
  SimulateFlags& flags = command.flags;
  command.add_option("--seeds", flags.seeds, "How many seeds (2000; 1 with --seed)")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  command.add_option("--seed", flags.seed, "The first seed (1)")
      ->type_name("S")
      ->check(CLI::Range(0LL, 1LL << 62).description(""));
  command
      .add_option("--trace", flags.trace_copy,
                  "Write the trace of the failing or the only seed here")
      ->type_name("FILE");
}

}  // namespace tine::cli
