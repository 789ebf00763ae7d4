#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tine/error.hpp"
#include "tine/file.hpp"
#include "tine/json.hpp"
#include "tine/message.hpp"

namespace tine::bench {

using MockHeaders = std::vector<std::pair<std::string, std::string>>;

inline constexpr std::string_view mock_cpu_metric = "tine_mock_cpu_seconds_total";

struct MockRequest {
  std::string body;           ///< As the socket received it.
  std::string authorization;  ///< Or the x-api-key.
  std::string model;
  std::string prefix;  ///< The tools and the system messages.
  std::vector<std::string> tools;
  History history;
  bool stream = false;
  std::vector<std::size_t> markers;  ///< How many messages each covers; 0 is the prefix.
  int output_cap = 0;
  std::vector<File> files;  ///< Of all its messages, each named by its type.
};

struct MockReply {
  enum class Fault {
    none,
    stall,  ///< Sends half of the stream, then waits for the client to hang up.
    cut,    ///< Sends half of the stream and hangs up.
  };

  Message message;
  Fault fault = Fault::none;
  int status = 200;  ///< With another status, the message's content is the error's text.
  MockHeaders headers;

  struct Pace {
    std::chrono::microseconds first_token{0};
    std::chrono::microseconds between_chunks{0};
  };
  std::optional<Pace> pace;  ///< In place of the server's.
};

/// How a server's prefix cache behaves.
enum class CacheKind {
  by_request,    ///< `markers` for a request that has some or is in Anthropic's format, else
                 ///< `automatic`.
  automatic,     ///< Any earlier request's start, once its reply has ended.
  immediate,     ///< The same, once it has arrived: vLLM.
  markers,       ///< Only up to a marker, from the first token on: Anthropic.
  late_markers,  ///< The same, once the reply has ended: DashScope.
  units,         ///< Whole earlier requests, and a start that two have shared: DeepSeek.
  none,
};

/// Beyond these it answers 429. A rate's bucket holds one second's worth. 0: no limit.
struct MockLimits {
  double requests_per_minute = 0;
  double tokens_per_minute = 0;
  int concurrency = 0;
  bool are_told = true;  ///< In each reply's headers.
};

/// The share of requests that each befalls. The same seed deals the same sequence.
struct MockFaults {
  std::uint64_t seed = 1;
  double throttled = 0;  ///< 429.
  double failed = 0;     ///< 500, 502 or 503.
  double stalled = 0;
  double cut = 0;
  double slow = 0;  ///< Its first token comes later, by `slow_ms` on average.
  double slow_ms = 1000;
};

struct MockStats {
  std::int64_t requests = 0;
  std::int64_t refused = 0;        ///< With a 429.
  std::int64_t prefix_misses = 0;  ///< Requests that did not read all the prefix from the cache.
  std::int64_t input_tokens = 0;
  std::int64_t cached_tokens = 0;
  std::int64_t faults = 0;
  std::int64_t running = 0;
};

struct MockOptions {
  /// Runs on the server's thread. An exception becomes status 400.
  std::function<MockReply(const MockRequest&)> script;
  std::uint16_t port = 0;
  std::chrono::microseconds delay{0};       ///< Before each reply.
  std::function<void()> on_hang_up;         ///< A client closed a stalled stream.
  std::chrono::microseconds reply_time{0};  ///< A pause in the middle of each reply.
  CacheKind cache = CacheKind::by_request;
  MockLimits limits;
  /// Between a stream's chunks: at least this long, and as long as the token rate needs.
  std::chrono::microseconds chunk_gap{0};
  double tokens_per_s = 0;
  MockFaults faults;
  Value standard_turn;  ///< Served at /standard-turn.
  std::string plays;    ///< A provider whose rules it enforces, or "".
};

/// A server of Chat Completions, Responses and Anthropic Messages on 127.0.0.1, with a thread of
/// its own.
class MockServer {
 public:
  /// Throws `bad_setting` if it cannot listen on the port.
  explicit MockServer(MockOptions options);
  MockServer(const MockServer&) = delete;
  MockServer& operator=(const MockServer&) = delete;
  ~MockServer();

  std::string base_url() const;
  std::size_t connections_accepted() const;

  /// Also served at /stats and, for Prometheus, at /metrics.
  MockStats stats() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine::bench
