#pragma once

// What a runtime and a worker say to each other about an executor. Both run its machine: the worker
// to act on its effects, and the runtime, from the worker's events, to record and to guard them.

#include <memory>
#include <set>

#include "actors/remote/wire.hpp"
#include "net/loop.hpp"
#include "protocols/effects.hpp"

namespace tine::remote {

inline constexpr int protocol_version = 1;

/// A note is the JSON list [kind, the executor's number, body].
enum class Say {
  // To the worker.
  place,   ///< {"events" so far, "agent", "session", "user", "request", "lacks", "data", "ms"}
  go,      ///< [step, ordinal, ms left]: the effect is recorded and within the budget.
  answer,  ///< A parcel, in place of the model call's own result.
  admit,   ///< [successes, ms left]
  drop,

  // To the runtime.
  step,  ///< A parcel with the next event.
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

/// False for a timer or a report, which stay with the runtime.
bool is_for_worker(const Effect& effect);

/// Whether a step forks, or calls a tool that the worker lacks. The runtime then takes the executor
/// back, with all of that step's effects.
bool leaves_worker(std::span<const Effect> effects, const ToolNames& lacks);

/// A model call, or a tool that is not read-only.
bool needs_go(const Effect& effect, const Application& application);

/// Keeps in `unanswered` the worker's effects that have no result yet.
void forget_answered(std::vector<Effect>& unanswered, const Event& event);

}  // namespace tine::remote
