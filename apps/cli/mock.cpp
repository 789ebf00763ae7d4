#include "apps/cli/mock.hpp"

#include <algorithm>
#include <future>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/shopping.hpp"
#include "bench/load/script.hpp"
#include "bench/mock/standard_turn.hpp"
#include "net/file_limit.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

struct MockServerFlags {
  std::uint16_t port = 0;
  MockFlags mock;
};

bench::MockReply reply_to(const bench::MockRequest& request) {
  const auto has = [&](std::string_view tool) {
    return std::ranges::count(request.tools, tool) > 0;
  };
  // That of `tine doctor`.
  if (const Message& last = request.history.back();
      request.tools == std::vector<std::string>{"get_weather"}) {
    if (last.role == Role::tool) return {{.content = last.content}};
    if (last.content.find("Oslo") != std::string::npos)
      return {{.calls = {{.name = "get_weather", .arguments = R"({"city":"Oslo"})"}}}};
  }
  if (has(load::scenario_tool)) return load::scenario_reply(request);
  if (auto reply = reply_by_rules(request.history, request.tools)) return {std::move(*reply)};
  return {bench::standard_reply(request.history, request.tools)};
}

bench::CacheKind cache_named(const std::string& name) {
  using enum bench::CacheKind;
  const std::map<std::string, bench::CacheKind> kinds{
      {"", by_request},     {"automatic", automatic},       {"immediate", immediate},
      {"markers", markers}, {"late-markers", late_markers}, {"units", units},
      {"none", none}};
  if (const auto kind = kinds.find(name); kind != kinds.end()) return kind->second;
  throw Exception(
      ErrorCode::bad_input,
      "--cache must be automatic, immediate, markers, late-markers, units or none, not " +
          one_line(name));
}

int mock(const Invocation& /*invocation*/, const MockServerFlags& flags) {
  bench::MockOptions options = mock_options(flags.mock);
  options.port = flags.port;
  net::raise_file_limit();
  std::promise<void> interrupted;
  Interrupts interrupts;
  const bench::MockServer server(std::move(options));
  print_line(server.base_url());
  interrupts.on_interrupt([&] { interrupted.set_value(); });
  interrupted.get_future().wait();
  return exit_status::done;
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

bench::MockOptions mock_options(const MockFlags& flags) {
  const auto time = [](double ms) { return std::chrono::microseconds(std::llround(ms * 1000)); };
  if (flags.throttled + flags.failed + flags.stalled + flags.cut > 1 + 1e-9)
    throw Exception(ErrorCode::bad_input,
                    "--throttled, --failed, --stalled and --cut add up to more than 1");
  if (flags.quota != "told" && flags.quota != "hidden")
    throw Exception(ErrorCode::bad_input, "--quota must be told or hidden");
  return {.script = reply_to,
          .delay = time(flags.delay_ms),
          .reply_time = time(flags.reply_ms),
          .cache = cache_named(flags.cache),
          .limits = {flags.rpm, flags.tpm, flags.concurrency, flags.quota == "told"},
          .chunk_gap = time(flags.chunk_ms),
          .tokens_per_s = flags.tokens_per_s,
          .faults = {static_cast<std::uint64_t>(flags.seed), flags.throttled, flags.failed,
                     flags.stalled, flags.cut, flags.slow, flags.slow_ms},
          .standard_turn = Value(bench::standard_turn_json()),
          .plays = flags.plays};
}

void add_mock_command(CLI::App& parent) {
  auto& command = add_command(parent, "mock",
                              "Serve a mock of OpenAI's and Anthropic's APIs on loopback", mock);
  MockServerFlags& flags = command.flags;
  command.add_option("--port", flags.port, "0, the default, picks a free one");
  add_flags(command, flags_of(flags.mock), "Options");
}

}  // namespace tine::cli
