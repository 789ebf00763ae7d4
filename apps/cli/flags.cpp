#include "apps/cli/flags.hpp"

#include <fmt/format.h>

namespace tine::cli {
namespace {

std::string value_of(const Flag& flag) {
  if (const auto* number = std::get_if<double*>(&flag.field)) return fmt::to_string(**number);
  if (const auto* number = std::get_if<int*>(&flag.field)) return fmt::to_string(**number);
  return *std::get<std::string*>(flag.field);
}

}  // namespace

std::vector<Flag> flags_of(MockFlags& mock, const std::string& concurrency_flag) {
  return {
      {"--delay-ms", &mock.delay_ms, "MS", "Before each reply's first token"},
      {"--chunk-ms", &mock.chunk_ms, "MS", "Between a reply's chunks"},
      {"--tokens-per-s", &mock.tokens_per_s, "N", "At which each reply is written"},
      {"--reply-ms", &mock.reply_ms, "MS", "A pause in the middle of each reply"},
      {"--cache", &mock.cache, "KIND",
       "automatic, immediate, markers, late-markers, units or none"},
      {"--rpm", &mock.rpm, "N", "Requests a minute; more get a 429"},
      {"--tpm", &mock.tpm, "N", "Input tokens a minute"},
      {"--quota", &mock.quota, "KIND", "Whether those two are told in headers, or hidden"},
      {"--play", &mock.plays, "PROVIDER", "Enforce its rules, and reason as it does"},
      {concurrency_flag, &mock.concurrency, "N", "Requests that the mock serves at once"},
      {"--throttled", &mock.throttled, "SHARE", "Of requests, from 0 to 1, that get a 429", 0, 1},
      {"--failed", &mock.failed, "SHARE", "That get a 500, 502 or 503", 0, 1},
      {"--stalled", &mock.stalled, "SHARE", "Whose stream falls silent half way", 0, 1},
      {"--cut", &mock.cut, "SHARE", "Whose stream is cut half way", 0, 1},
      {"--slow", &mock.slow, "SHARE", "Whose first token comes later", 0, 1},
      {"--slow-ms", &mock.slow_ms, "MS", "By so much on average, exponentially (1000)"},
      {"--seed", &mock.seed, "S", "Of all that is random (1)"}};
}

std::vector<Flag> flags_of(load::Options& load) {
  constexpr double a_week_s = 7 * 24 * 3600;
  return {
      {"--forks", &load.forks, "SERIES", "Executors in a fork (5); a sweep such as 1,10,100"},
      {"--concurrency", &load.concurrency, "SERIES",
       "Turns at once (1); a ramp such as 1..64, which doubles"},
      {"--rate", &load.rate, "SERIES", "Or turns started a second; a ramp such as 10..50+10"},
      {"--poisson", &load.poisson, "", "Start them at random times, not evenly"},
      {"--turns", &load.turns, "N", "In each stage (about 100)", 1},
      {"--duration-s", &load.duration_s, "S", "After which a stage starts no more turns (300)",
       0.001, a_week_s},
      {"--warmup", &load.warmup, "N",
       "Uncounted turns before each stage (one round; 0 with --base-url)"},
      {"--scenario", &load.scenario, "FILE",
       "Run the turns of this YAML file, not the standard one"},
      {"--traces", &load.traces, "PATH", "Or turns like those in this trace or folder; repeatable"},
      {"--server", &load.servers, "URL",
       "Send the turns to this tine serve; repeat it for replicas"},
      {"--say", &load.say, "TEXT", "A request for the --server or the --app; repeatable"},
      {"--requests", &load.requests, "FILE", "More requests, one a line"},
      {"--call", &load.calls, "TOOL=JSON",
       "On the mock, the --app makes this call in place of example ones; repeatable"},
      {"--speed", &load.speed, "X", "Start recorded turns this many times as often (1)", 0.001,
       1e6},
      {"--target-ms", &load.target_ms, "MS",
       "Find the highest rate at which 99% of turns are complete in this time", 0.001},
      {"--steady-s", &load.steady_s, "S",
       "A stage confirms its rate only if it lasts so long (10 on the mock, else 60)", 0.001},
      {"--compare", &load.compared, "FILE",
       "Compare the run with this --json report; given twice, compare those two"},
      {"--require", &load.requirements, "BOUND",
       "Exit with 3 unless each stage meets it, such as 'turn_ms.p99<=500'; repeatable"},
      {"--html", &load.html, "FILE", "Also write a report with plots"},
      {"--yes", &load.yes, "", "Do not ask before loading a host that is not loopback"},
      {"--no-admission", &load.no_admission, "", "Send each call at once, also after a 429"},
      {"--no-retries", &load.no_retries, "", "Make one attempt at each call"},
      {"--no-cache-warmup", &load.no_cache_warmup, "",
       "Let no call wait for another to write the prefix"},
      {"--keep-traces", &load.keep_traces, "", "Leave the turns' traces in the data folder"}};
}

std::vector<std::string> arguments_for(MockFlags mock) {
  MockFlags defaults;
  const std::vector<Flag> usual = flags_of(defaults);
  std::vector<std::string> arguments;
  for (std::size_t at = 0; const Flag& flag : flags_of(mock)) {
    if (value_of(flag) != value_of(usual[at++]))
      arguments.insert(arguments.end(), {flag.name, value_of(flag)});
  }
  return arguments;
}

}  // namespace tine::cli
