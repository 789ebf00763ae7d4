#include "apps/cli/mock.hpp"

#include <algorithm>
#include <future>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/shopping.hpp"
#include "bench/load/process.hpp"
#include "bench/load/script.hpp"
#include "bench/standard_turn.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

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
  if (auto reply = reply_by_rules(request)) return {std::move(*reply)};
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

}  // namespace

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

int mock(const Invocation& invocation) {
  bench::MockOptions options = mock_options(invocation.mock);
  options.port = invocation.port;
  load::raise_file_limit();
  std::promise<void> interrupted;
  Interrupts interrupts;
  const bench::MockServer server(std::move(options));
  print_line(server.base_url());
  interrupts.on_interrupt([&] { interrupted.set_value(); });
  interrupted.get_future().wait();
  return exit_status::done;
}

}  // namespace tine::cli
