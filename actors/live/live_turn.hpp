#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "actors/live/services.hpp"
#include "actors/live/turn_guard.hpp"
#include "actors/replay/replay.hpp"
#include "tine/runtime.hpp"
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
    std::optional<replay::OpenTurn> resumed;  ///< In place of `start`.
    std::chrono::milliseconds elapsed{0};     ///< Since a resumed turn began.
    bool sync_answer = false;
    /// Set if the user wrote this turn without having seen the last one: the cards before that.
    std::optional<Value> seen_items;
    std::unique_ptr<trace::SessionTrace> trace;
    Listener listener;
    std::stop_source cancel;
    /// Runs on a disk thread before the result is published.
    std::function<void(const std::vector<Fork>&)> on_close;
    std::function<void(TurnResult)> on_end;
  };

  LiveTurn(const Services& services, Setup setup);

  const Services& services() const { return services_; }
  const TurnRequest& request() const { return setup_.request; }
  AgentId main_agent_id() const;
  const std::optional<replay::OpenTurn>& resumed() const { return setup_.resumed; }
  bool has_listener() const { return static_cast<bool>(setup_.listener); }
  TurnLedger& ledger() { return ledger_; }
  std::chrono::steady_clock::time_point deadline() const;

  /// Sends the main agent its first event, and a stop if the turn or the runtime is cancelled.
  void begin(Address main_agent, const std::stop_token& shutdown);

  void record(const AgentId& agent, const Event& event, std::span<const Effect> effects);

  /// Runs `effect` once the steps so far are written, unless the turn is stopping by then. Steps
  /// that follow each other without a wait share one write.
  void after_write(net::Task effect);

  /// Like `after_write`, once they are also on disk.
  void after_sync(net::Task effect);

  /// Runs `work` on a disk thread and then `next` on the loop. If `work` throws, the turn fails.
  void on_disk_thread(net::Task work, net::Task next);

  void emit(Progress progress);

  /// Text deltas are not traced, so they skip the write.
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
  void fail_storage(Error error);
  void notify(const Progress& progress) const;
  void close();
  void store_ending() const;
  void publish();

  const Services& services_;
  Setup setup_;
  Clock::time_point begun_ =
      Clock::now();  ///< In this process: a resumed turn's timer starts anew.
  Clock::time_point started_ = begun_ - setup_.elapsed;
  Address main_agent_;
  std::optional<StopCallback> on_cancel_;
  std::optional<StopCallback> on_shutdown_;

  std::vector<net::Task> waiting_;
  bool write_scheduled_ = false;
  std::vector<net::Task> written_;  ///< Wait for the write that is under way.
  bool is_writing_ = false;
  bool missed_write_ = false;
  int holds_ = 0;
  bool closed_ = false;

  Usage usage_;
  TurnLedger ledger_;
  std::string streamed_text_;
  std::optional<EndTurn> ending_;
  std::optional<Error> storage_error_;
};

}  // namespace tine::live
