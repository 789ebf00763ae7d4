#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "actors/live/editions.hpp"
#include "actors/live/file_shelf.hpp"
#include "actors/live/services.hpp"
#include "actors/live/standstill.hpp"
#include "actors/live/throttle.hpp"
#include "actors/live/turn_guard.hpp"
#include "actors/replay/replay.hpp"
#include "tine/runtime.hpp"
#include "trace/otlp.hpp"
#include "trace/session_trace.hpp"

namespace tine::live {

/// Sends an event to an actor. It is used and destroyed on that actor's loop only.
using Address = std::function<void(Event)>;

/// What the actors of one turn, or of one run of the curator, share: the trace, the listener and
/// the result. Apart from its construction, it is used on one loop only.
class LiveTurn : public std::enable_shared_from_this<LiveTurn> {
 public:
  struct Setup {
    TurnRequest request;
    Event start;
    std::optional<replay::OpenTurn> resumed;   ///< In place of `start`.
    const Edition* edition = nullptr;          ///< If it began under other rules.
    std::chrono::milliseconds elapsed{0};      ///< Since a resumed turn began.
    std::map<std::string, Decided> decisions;  ///< By the id of a call that it waits for.
    std::optional<Error>
        only_to_end;  ///< It is resumed to end for this reason, and starts nothing.
    bool defers_approvals = false;
    bool sync_answer = false;
    std::unique_ptr<trace::SessionTrace> trace;
    Listener listener;  ///< It must not throw.
    std::stop_source cancel;
    std::stop_token shutdown;           ///< Cancels it.
    std::stop_token leave;              ///< Stops it where it is.
    std::function<bool()> try_suspend;  ///< False if a cancel came first.
    std::function<void(TurnResult)> on_end;
    std::shared_ptr<Throttle> throttle;  ///< For a job's turn.
    bool has_rows = false;               ///< Its fork is a shard of that job.
    FileData files;                      ///< Of its request and its demands.
    Value attached;                      ///< References to its request's.
  };

  LiveTurn(const Services& services, Setup setup);

  const Services& services() const { return services_; }
  const TurnRequest& request() const { return setup_.request; }
  AgentId main_agent_id() const;
  const std::optional<replay::OpenTurn>& resumed() const { return setup_.resumed; }
  bool has_listener() const { return static_cast<bool>(setup_.listener); }
  Throttle* throttle() const { return setup_.throttle.get(); }
  bool has_rows() const { return setup_.has_rows; }
  bool is_row(const AgentId& agent) const { return setup_.has_rows && agent.depth() == 1; }
  /// Each row of a job has the budget of a whole turn.
  TurnLedger& ledger_of(const AgentId& agent);
  std::chrono::steady_clock::time_point deadline() const;

  bool defers_approvals() const { return setup_.defers_approvals; }
  bool is_only_ending() const { return setup_.only_to_end.has_value(); }
  /// Its agents take no further step, and the trace keeps it open.
  bool is_halted() const { return is_halted_; }
  bool is_suspended() const { return !pending_.empty(); }

  /// Null unless its spans are exported.
  const std::shared_ptr<const trace::SpanScope>& span_scope() const { return span_scope_; }
  std::int64_t unix_us() const;

  /// Sends the main agent its first event, and a stop if the turn or the runtime is cancelled.
  void begin(Address main_agent);

  void record(const Agent& agent, const Event& event, std::span<const Effect> effects);
  void record_retry(const AgentId& agent, const FailedAttempt& attempt);
  void record_stage(const AgentId& agent, trace::CallStage stage);

  /// What the user has decided since the turn was suspended, if anything.
  std::optional<Decided> decision_on(const AgentId& agent, EffectId question) const;
  void defer(const AgentId& agent, const AskApproval& question);
  /// Halts it if it waits for nothing but deferred approvals.
  void suspend_if_still();

  /// Runs `effect` once the steps so far are written, unless the turn is stopping by then. Steps
  /// that follow each other without a wait share one write.
  void after_write(net::Task effect);

  /// Like `after_write`, once they are also on disk.
  void after_sync(net::Task effect);

  /// Runs `work` on a disk thread and then `next` on the loop. If `work` throws, the turn fails.
  void on_disk_thread(net::Task work, net::Task next);

  /// No later step is written before they are kept.
  void keep_files(FileData files);
  void fetch_files(std::vector<FileRef> files, std::function<void(FileData)> use);

  void emit(Progress progress);
  /// For what is not traced, and so need not wait for a write.
  void tell_now(Progress progress);

  void begin_text() { streamed_text_.clear(); }
  void stream_text(const AgentId& agent, std::string_view text);

  void end(EndTurn ending) { ending_ = std::move(ending); }

  /// The result is published once the last hold is released: one for each actor and each sync.
  void hold() { ++holds_; }
  void release();

 private:
  using Clock = std::chrono::steady_clock;
  using StopCallback = std::stop_callback<std::function<void()>>;

  void schedule_write();
  void write();
  void follow_write(bool was_last);

  void stop(Error reason);
  void halt();
  /// Calls it on the loop, if the turn is still there.
  std::function<void()> from_any_thread(std::function<void(LiveTurn&)> work);
  void fail_storage(Error error);

  void close();
  TurnResult take_result();
  void publish();

  const Services& services_;
  Setup setup_;
  Clock::time_point begun_ =
      Clock::now();  ///< In this process: a resumed turn's timer starts anew.
  Clock::time_point started_ = begun_ - setup_.elapsed;
  std::int64_t began_ms_ = 0;  ///< Since 1970, in its first process.
  std::chrono::system_clock::time_point begun_on_wall_ = std::chrono::system_clock::now();
  std::shared_ptr<const trace::SpanScope> span_scope_;
  Address main_agent_;
  std::optional<StopCallback> on_cancel_;
  std::optional<StopCallback> on_shutdown_;
  std::optional<StopCallback> on_leave_;
  std::optional<Standstill> standstill_;  ///< Only if it can be suspended.
  std::vector<PendingCall> pending_;
  bool is_halted_ = false;

  std::vector<net::Task> waiting_;
  bool write_scheduled_ = false;
  std::vector<net::Task> written_;  ///< Wait for the write that is under way.
  bool is_writing_ = false;
  bool missed_write_ = false;
  int holds_ = 0;
  bool closed_ = false;
  FileShelf shelf_;
  int unkept_files_ = 0;

  Usage usage_;
  TurnLedger ledger_;
  std::map<int, TurnLedger> row_ledgers_;
  std::string streamed_text_;
  std::optional<EndTurn> ending_;
  std::optional<Error> storage_error_;
};

}  // namespace tine::live
