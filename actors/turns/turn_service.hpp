#pragma once

#include "actors/turns/foreign_turns.hpp"

namespace tine::turns {

/// The life of a runtime's turns, from a request to its one result. Its functions are those of
/// `Runtime`. Any thread may use it.
///
///     a request ─ a known key ─▶ that turn: here, recorded, or watched until it ends
///         │
///         ▼            ┌─▶ ended
///     opening ─▶ running ─▶ needs approval ─ decide ─▶ running
///                      └─▶ interrupted ─ resume, a repeat, a take-over or the next turn ─▶ running
class TurnService {
 public:
  TurnService(const RuntimeOptions& options, live::TurnArchive& archive,
              const Launcher::Loops& loops, net::Task wake_curator);

  /// Once the loops are there.
  void begin() { foreign_turns_.begin(); }
  /// Ends all that is in flight. Their callbacks may still try to start others.
  void close();
  void leave_turns();

  Turn start(TurnRequest request, Listener listener);
  Turn submit(TurnRequest request, Listener listener);

  // In desk_open_turns.cpp: the turns that began earlier.
  std::optional<Turn> resume(const std::string& session, Listener listener,
                             Credentials credentials);
  Turn decide(const std::string& session, std::vector<Decision> decisions, Listener listener,
              Credentials credentials);
  std::optional<Turn> cancel(const std::string& session);
  std::optional<Turn> find(const std::string& id, const std::optional<std::string>& user);
  Json open_turns(const std::optional<std::string>& user) const;
  /// Null if it has none.
  Json open_turn_in(const std::string& session) const;

  /// Those that run, in any process. It waits a little for their end.
  void cancel_all_of(const std::string& user);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds lock_patience{100};

  struct Order {
    Handle turn;
    TurnRequest request;
    bool is_new = true;  ///< False if it repeats one that is here.
    std::shared_ptr<const TurnResult> resumed;
    std::optional<Value> seen_items;
    std::optional<Error> failed_before;  ///< Of the turn that was finished first.
    FileData files;
    Value attached;
  };

  struct Outage {
    Clock::time_point ended;
    Error error;
  };

  Order take(TurnRequest request, Listener listener, bool keeps_events);
  void open_later(Order order);
  void open(const Order& order);
  /// Waits a little for a lock, which others also take just to look.
  static void lock_patiently(const std::function<void()>& lock, std::chrono::milliseconds patience);
  std::optional<memory::TurnRow> row_of(const Order& order) const;
  void repeat(const Order& order, const memory::TurnRow& row);
  /// Launches the session's open turn, and opens `next` after it. False if it cannot go on.
  bool finish_first(const Order& next, TurnPlan& plan);

  Turn watch(const memory::TurnRow& row, ForeignTurns::Watch watch, Listener listener,
             bool cancels);
  Json describe(const memory::TurnRow& row) const;

  const RuntimeOptions& options_;
  live::TurnArchive& archive_;
  net::Task wake_curator_;
  std::mutex outage_mutex_;
  std::optional<Outage> outage_;  ///< The last time that a turn waited for the store in vain.
  LocalTurns local_turns_;
  Launcher launcher_;
  ForeignTurns foreign_turns_;
};

}  // namespace tine::turns
