#pragma once

#include <chrono>
#include <list>
#include <mutex>

#include "actors/live/throttle.hpp"

namespace tine::jobs {

/// Decides when one run's rows may start, and its calls go out. A call sets aside the most that it
/// could cost, so what is spent never passes what was granted. Any thread may use it.
class Governor {
 public:
  struct State {
    /// Every row that runs waits for a call that is held back.
    bool is_still() const { return calls == 0 && waiting_calls >= rows; }

    int rows = 0;
    int calls = 0;
    int waiting_calls = 0;
    std::optional<int> rows_left;  ///< Of a trial.
    double granted = 0;
    double spent = 0;
    double reserved = 0;
    double wanted = 0;       ///< By the calls that wait.
    double row_seconds = 0;  ///< Of the rows that have ended.
  };

  /// `on_shortage` is called, with no lock held, when a call has to wait.
  Governor(int concurrency, std::optional<int> most_rows, bool limits_cost, net::Task on_shortage);

  /// Flows take turns, so that every event loop has work. What `goes_on` comes first.
  std::unique_ptr<Pending> admit_row(const void* flow, bool goes_on, net::Loop& loop,
                                     net::Task start);
  std::unique_ptr<live::Throttle::Call> admit_call(double most_cost, bool goes_on, net::Loop& loop,
                                                   net::Task send,
                                                   std::function<void(const Usage&)> on_settled);

  void grant(double amount);
  /// Returns how much of that was free.
  double take_back(double most);
  /// Nothing more is admitted.
  void close();
  State state() const;

 private:
  struct Ticket;
  class RowPlace;
  class CallPlace;
  using Queue = std::list<std::shared_ptr<Ticket>>;

  bool can_pay(double amount) const;
  void dispatch();
  void start_rows();

  const int concurrency_;
  const bool limits_cost_;
  const net::Task on_shortage_;
  mutable std::mutex mutex_;
  State state_;
  bool is_closed_ = false;
  Queue calls_;
  std::list<std::pair<const void*, Queue>>
      flows_;  ///< The first is next. Null is for what goes on.
};

}  // namespace tine::jobs
