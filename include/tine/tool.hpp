#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "tine/error.hpp"
#include "tine/json.hpp"
#include "tine/limits.hpp"
#include "tine/message.hpp"
#include "tine/turn.hpp"

namespace tine {

/// Gets a tool's forks in the order of their demands, on an event loop; or else an error.
using ForksDone = std::function<void(std::vector<Fork> forks, std::optional<Error> error)>;

struct ToolContext {
  std::string session;
  std::string user;
  std::string request;  ///< The user's words in this turn.
  std::string idempotency_key;
  Value demand;  ///< The calling executor's demand; null for the main agent.
  Value state;   ///< The session's, as planning tools have left it.
  Value memory;  ///< The user's recalled entries, as `Runtime::memory` lists them; or null.
  std::size_t max_result_bytes = 0;  ///< A longer result reaches the model cut short.
  std::stop_token stop;              ///< Set once nobody waits for the result.
  History history;                   ///< The caller's, before the reply that makes this call.
  mutable Json notes;  ///< A tool may set it. It goes to the trace, and the model never sees it.
  /// The earliest of the tool's, the executor's and the turn's time limits.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  Credentials credentials;  ///< The turn's.

  /// Set for a tool that `forks`. Any thread may call it, and `on_done` is called once.
  std::function<void(ForkRequest request, ForksDone on_done)> fork_async;
  /// The same for a blocking tool: it waits, and throws the error.
  std::vector<Fork> fork(ForkRequest fork) const;

  int max_file_bytes = Limits().file_bytes;  ///< A larger `File` in the result is left out.
};

/// Takes the result of an asynchronous call. It may be copied, used from any thread and outlive the
/// runtime. The first answer counts, and dropping the last copy without one fails the call.
class ToolReply {
 public:
  /// Exactly one of the two is called, once. Neither may throw.
  ToolReply(std::function<void(Json)> on_result, std::function<void(Error)> on_error);

  void send(Json result) const;
  void fail(Error error) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Over all the turns of a runtime. 0: no limit. A call waits for its place, and that wait counts
/// against the turn's time alone.
struct ToolLimits {
  int concurrency = 0;          ///< A call that has timed out keeps its place until it really ends.
  double calls_per_minute = 0;  ///< Evenly spaced.
  double timeout_s = 0;         ///< Then the call fails, and its `stop` is set.
};

enum class Callers { everyone, main_agent, executors };

/// Every agent sees every tool, so that the prefix stays the same; `callers` is checked on a call.
struct Tool {
  std::string name;
  std::string description;
  Json parameters = {{"type", "object"}};  ///< The JSON Schema that arguments must meet.
  /// May run on several threads at once. An exception becomes that call's error result.
  std::function<Json(const Json& arguments, const ToolContext& context)> run;
  /// In place of `run`, for a tool of the main agent that changes the session's state. It runs on
  /// the event loop, before the other calls in its reply. Its `tasks` argument selects merge steps.
  std::function<Json(const Json& arguments, Json& state, const ToolContext& context)> plan;
  Callers callers = Callers::everyone;
  bool read_only = false;  ///< Safe to repeat. Before other tools the trace is synced to disk.
  bool is_search = false;  ///< Counts against `Limits::executor_searches`.
  bool blocking = true;    ///< False runs it on the event loop: for microseconds of work only.
  /// After a crash, a call that was under way runs again with the same idempotency key. Unless this
  /// or `read_only` is set, the model is told instead that its outcome is unknown.
  bool idempotent = false;
  bool ends_turn = false;  ///< Has no `run`: its arguments are the main agent's draft answer.

  /// In place of `run`, for a tool that waits without a thread. It starts on an event loop, so it
  /// must not block. `arguments` and `context` last as long as any copy of `reply`.
  std::function<void(const Json& arguments, const ToolContext& context, ToolReply reply)> run_async;

  ToolLimits limits;
  bool needs_approval = false;  ///< See `RuntimeOptions::approve` and `defer_approvals`.

  /// The model sees only these members of a result, such as "orders.status". Empty: all.
  std::vector<std::string> shown_fields;
  bool pinned = false;  ///< Its results are never evicted, cut or compacted.
  bool polled = false;  ///< Its result changes by itself, so a repeated call always runs.
  /// It may fork through its context. A resume runs it again and gives it the recorded results, so
  /// it must also be `read_only` or `idempotent`. `Limits::depth` says who may call it.
  bool forks = false;
  /// A result that is a string reaches the model as it is, and not as JSON.
  bool plain_text = false;
  /// Throws to refuse arguments that meet `parameters`, before anyone is asked to approve the call.
  /// It may block. The schema's `format`s are left to it.
  std::function<void(const Json& arguments)> validate;
};

/// Asks the user about one call. It runs on a tool thread, so it may block, or else keep `decide`
/// and call it later from any thread. Throwing refuses the call. So does dropping `decide`, unless
/// approvals are deferred: that leaves the call for `Runtime::decide`.
using Approver = std::function<void(const std::string& tool, const Json& arguments,
                                    const ToolContext& context, std::function<void(bool)> decide)>;

}  // namespace tine
