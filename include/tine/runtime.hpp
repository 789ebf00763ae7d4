#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <stop_token>

#include "tine/application.hpp"
#include "tine/cluster.hpp"
#include "tine/job.hpp"
#include "tine/limits.hpp"
#include "tine/log.hpp"
#include "tine/providers.hpp"
#include "tine/telemetry.hpp"
#include "tine/turn.hpp"

namespace tine {

class JournalStore;
class Store;
class Turn;

/// Where a runtime keeps things. <tine/journal.hpp> and <tine/store.hpp> have the interfaces.
struct Storage {
  std::shared_ptr<JournalStore> traces;  ///< They hold each session's history.
  std::shared_ptr<JournalStore> curator_traces;
  std::shared_ptr<Store> database;  ///< Sessions' lives and long-term memory.
};

/// What a runtime with this data folder would use, for a store of your own that wraps it.
Storage open_storage(const std::filesystem::path& data_dir);

/// A model call that has ended.
struct CallReport {
  Usage usage;
  std::optional<Error> error;
  double queued_s = 0;
  std::map<std::string, std::int64_t> removed_tokens;  ///< To make room for it, by kind.
  /// Both are 0 unless its reply is an answer or an executor's result.
  std::size_t passages_supplied = 0;
  std::size_t passages_cited = 0;
};

struct RuntimeOptions {
  std::shared_ptr<const Provider> provider;
  Limits limits;
  /// Holds the traces and the database. Without one, all is kept in the process's memory.
  std::filesystem::path data_dir;
  /// Event loops. A turn stays on one of them, but a busy loop shares its model calls with the
  /// rest. 0: one runs all turns, and each further core, up to eight in all, takes only model
  /// calls.
  int threads = 0;
  int tool_threads = 8;  ///< For blocking tools and merge steps.
  Log log;
  MemoryOptions memory;
  /// A trace is erased this long after its last step, once its session has ended and is curated.
  /// 0 keeps traces for ever.
  double trace_retention_days = 30;
  /// Told of each session's end at least once, also of one that came while nothing was running.
  /// It runs on an event loop.
  std::function<void(const SessionEnd&)> on_session_end;
  /// For the age of sessions and memories, so that a test can skip ahead.
  std::function<std::chrono::system_clock::time_point()> clock = std::chrono::system_clock::now;

  Storage storage;  ///< Each part that is set takes the place of the data folder's.
  Approver approve;
  ContextOptions context;
  /// For metrics. It runs on an event loop, and must not throw.
  std::function<void(const CallReport&)> on_model_call;

  /// A postgresql:// URL. Sessions, traces and memory are then kept there, and not in `data_dir`.
  std::string store;
  ClusterOptions cluster;

  /// A call that needs approval, and that `approve` leaves open, suspends its turn as
  /// `needs_approval` once nothing else can go on. Without this, such a call is refused.
  bool defer_approvals = false;
  /// Resumes by itself the turns that any process on this storage has left unfinished.
  bool take_over = false;
  /// Told of each turn that is about to run here, also of one that was taken over. It must not
  /// block or throw.
  std::function<void(const Turn& turn, bool is_resumed)> on_turn;

  /// The executors' model, with its own cache, rate limits and prices. Null: `provider`.
  std::shared_ptr<const Provider> executor_provider;

  /// Listeners also hear of every agent's text, model calls, retries, tool results and failures.
  bool detailed_events = false;
  TelemetryOptions telemetry;
};

/// Called on an event loop, in order, so it must not block or wait for a turn.
using Listener = std::function<void(const Progress& progress)>;

/// The id of the turn that has this key.
std::string turn_id(const std::string& user, const std::string& key);

/// A handle on a turn, here or in another process. It may be copied, dropped, used from any thread
/// and outlive the runtime.
class Turn {
 public:
  struct State;
  explicit Turn(std::shared_ptr<State> state) : state_(std::move(state)) {}

  bool operator==(const Turn& other) const = default;

  const std::string& id() const;
  /// Known once it has begun.
  std::string session() const;

  /// Calls `on_begun` once, on any thread: with what `Runtime::start` would have thrown, if the
  /// turn is refused. That is then also its result's error.
  void when_begun(std::function<void(const std::optional<Error>& refusal)> on_begun) const;

  /// Gives `listener` the events so far at once, and the others as they come. A turn that
  /// `Runtime::start` began with no key keeps no events.
  void listen(Listener listener) const;

  /// Closes the turn's sockets and starts nothing more. It then fails with `cancelled`.
  void cancel() const;

  /// Blocks until the turn has ended and its actors are gone.
  TurnResult wait() const;

  std::shared_future<TurnResult> future() const;

  /// Calls `on_end` once: at once if the turn has ended, else on its event loop, or on another of
  /// the runtime's threads if it never ran here. There it may start a turn, but must not wait for
  /// one or destroy the runtime. What it throws there is logged.
  void then(std::function<void(const TurnResult&)> on_end) const;

 private:
  std::shared_ptr<State> state_;
};

/// Runs the turns of one application. All functions are safe to call from several threads.
class Runtime {
 public:
  /// Throws if the application or an option is not valid.
  Runtime(Application application, RuntimeOptions options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Cancels the turns in flight and waits for them, and for blocking tools that are running.
  ~Runtime();

  /// Throws if the turn cannot start: a bad request, a busy or unreadable session, or overload.
  /// Whatever goes wrong later is in the result.
  Turn start(TurnRequest request, Listener listener = {});

  TurnResult run(TurnRequest request, Listener listener = {}) {
    return start(std::move(request), std::move(listener)).wait();
  }

  /// Like `start`, but it never waits for the storage. It throws only what it can tell without
  /// that; any other refusal is in the result.
  Turn submit(TurnRequest request, Listener listener = {});

  /// Runs one executor for each row, and blocks until the job is done or has stopped. The same call
  /// again resumes it. It must return before the runtime is destroyed.
  JobReport map(const Rows& rows, const JobOptions& options);

  /// A turn of the last day, or one that is open, whichever process has it. Empty if there is none,
  /// or if it is not that user's.
  std::optional<Turn> find_turn(const std::string& id, const std::optional<std::string>& user = {});

  /// What `tine turn list` prints with --json: those that run, were interrupted or need approval.
  Json open_turns(const std::optional<std::string>& user = {}) const;

  /// Cancels the session's open turn, whichever process has it. Empty if there is none.
  std::optional<Turn> cancel(const std::string& session);

  /// Approves or denies some of the calls that the session waits for, and carries its turn on. To
  /// repeat a decision changes nothing. Throws `bad_input`, and records none of them, if a call is
  /// unknown or was decided otherwise, or if edited arguments miss their schema.
  Turn decide(const std::string& session, std::vector<Decision> decisions, Listener listener = {},
              Credentials credentials = {});

  /// For a shutdown: takes no more turns, and stops those in flight where they are, to be resumed.
  /// Each one's result `may_go_on`.
  void leave_turns();

  /// Carries on a turn that was interrupted, without repeating a recorded call; `start` does so too
  /// before its own turn. It keeps the limits that it began with. Empty if there is none. Throws if
  /// the application or the model has changed, unless the turn has asked for an approval.
  std::optional<Turn> resume(const std::string& session, Listener listener = {});
  std::optional<Turn> resume(const std::string& session, Listener listener,
                             Credentials credentials);

  /// Gives a new session the words that the user and the assistant have exchanged elsewhere. It
  /// does nothing if the session has a trace.
  void import_session(const std::string& id, const std::string& user,
                      const std::vector<Message>& earlier);

  /// The session's state ends with it, and the curator reads it in the background. The same id then
  /// starts a new session.
  void end_session(const std::string& id);

  /// Waits until the curator and `on_session_end` have nothing left that could be done now. False
  /// if the time ran out or `stop` was set first; the rest stays queued.
  bool wait_for_curator(std::chrono::milliseconds timeout, const std::stop_token& stop = {});

  /// These return what `tine session` and `tine memory` print with --json.
  Json sessions(const std::optional<std::string>& user = {}) const;
  Json session(const std::string& id) const;
  Json memory(const std::string& user) const;
  Json export_memory(const std::string& user) const;

  /// Returns the entry's canonical key.
  std::string remember(const std::string& user, const Statement& statement);

  /// Erases the entries that a key or a word names, and all that was derived from them. Returns
  /// their keys.
  std::vector<std::string> forget(const std::string& user, const std::string& key_or_word);

  /// Cancels the user's turns, and erases their memory, sessions and traces.
  void forget_user(const std::string& user);

  /// Of turns and of the curator's runs.
  std::size_t live_actors() const;

  /// The port of `cluster.listen`; 0 without one.
  int cluster_port() const;
  /// That have joined and are still there.
  int workers() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine
