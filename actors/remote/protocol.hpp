#pragma once

// What a runtime and a worker say to each other about an executor. The runtime steps its machine,
// and records and guards its effects. The worker only performs them.

#include <memory>
#include <set>

#include "actors/remote/wire.hpp"
#include "net/loop.hpp"
#include "protocols/effects.hpp"

namespace tine::remote {

inline constexpr int protocol_version = 2;

/// A note is the JSON list [kind, the executor's number, body].
enum class Say {
  // To the worker.
  place,   ///< {"agent", "session", "user", "request", "data"}
  run,     ///< [a packed effect, ms left]
  cancel,  ///< The model call, which the scheduler has refused.
  admit,   ///< [successes, ms left]
  drop,

  // To the runtime.
  result,  ///< The packed event that answers an effect.
  enter,
  written,
  throttled,
  leave,
  give_up,
  load,  ///< How many executors of others this lane's loop has.
};

using ToolNames = std::set<std::string, std::less<>>;

/// One lane's outgoing notes, on its loop. Those of one pass of the loop share a message.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  Channel(net::Loop& loop, std::shared_ptr<Line> line, std::uint32_t lane)
      : loop_(loop), line_(std::move(line)), lane_(lane) {}

  /// `body` is JSON text.
  void send(Say kind, std::uint64_t executor, std::string_view body = "null");
  Line& line() const { return *line_; }

 private:
  net::Loop& loop_;
  std::shared_ptr<Line> line_;
  std::uint32_t lane_;
  std::vector<std::string> unsent_;
};

/// Throws if it is no JSON.
Json parse_note(const std::string& text);

}  // namespace tine::remote
