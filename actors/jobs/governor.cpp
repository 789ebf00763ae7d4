#include "actors/jobs/governor.hpp"

#include <algorithm>

namespace tine::jobs {

struct Governor::Ticket {
  /// Its place is destroyed on that same loop, so `is_gone` needs no lock there.
  static void admit(const std::shared_ptr<Ticket>& ticket) {
    ticket->is_admitted = true;
    ticket->admitted_at = std::chrono::steady_clock::now();
    ticket->loop.post([ticket] {
      if (!ticket->is_gone) ticket->task();
    });
  }

  net::Loop& loop;
  net::Task task;
  double amount = 0;
  bool is_admitted = false;
  bool is_gone = false;
  std::chrono::steady_clock::time_point admitted_at;
};

class Governor::RowPlace final : public Pending {
 public:
  RowPlace(Governor& governor, std::shared_ptr<Ticket> ticket)
      : governor_(governor), ticket_(std::move(ticket)) {}

  ~RowPlace() override {
    const std::scoped_lock lock(governor_.mutex_);
    ticket_->is_gone = true;
    if (!ticket_->is_admitted) return;
    const std::chrono::duration<double> held =
        std::chrono::steady_clock::now() - ticket_->admitted_at;
    governor_.state_.row_seconds += held.count();
    --governor_.state_.rows;
    governor_.dispatch();
  }

 private:
  Governor& governor_;
  std::shared_ptr<Ticket> ticket_;
};

class Governor::CallPlace final : public live::Throttle::Call {
 public:
  CallPlace(Governor& governor, std::shared_ptr<Ticket> ticket,
            std::function<void(const Usage&)> on_settled)
      : governor_(governor),
        ticket_(std::move(ticket)),
        on_settled_(std::move(on_settled)),
        waits_(!ticket_->is_admitted),
        cost_(ticket_->amount) {}

  ~CallPlace() override {
    const std::scoped_lock lock(governor_.mutex_);
    State& state = governor_.state_;
    ticket_->is_gone = true;
    if (ticket_->is_admitted) {
      state.reserved = --state.calls == 0 ? 0 : state.reserved - ticket_->amount;
      state.spent += cost_;
    } else {
      governor_.calls_.remove(ticket_);
    }
    governor_.dispatch();
  }

  bool waits() const override { return waits_; }

  void settle(const ModelOutcome& outcome) override {
    const double counted = outcome.usage.cost.value_or(0);
    cost_ = outcome.may_cost_more ? std::max(cost_, counted) : counted;
    on_settled_(outcome.usage);
  }

 private:
  Governor& governor_;
  std::shared_ptr<Ticket> ticket_;
  std::function<void(const Usage&)> on_settled_;
  bool waits_;
  double cost_;
};

Governor::Governor(int concurrency, std::optional<int> most_rows, bool limits_cost,
                   net::Task on_shortage)
    : concurrency_(concurrency),
      limits_cost_(limits_cost),
      on_shortage_(std::move(on_shortage)),
      state_{.rows_left = most_rows} {}

std::unique_ptr<Pending> Governor::admit_row(const void* flow, bool goes_on, net::Loop& loop,
                                             net::Task start) {
  const auto ticket = std::make_shared<Ticket>(loop, std::move(start));
  const std::scoped_lock lock(mutex_);
  if (goes_on) {
    flows_.emplace_front(nullptr, Queue{ticket});
  } else {
    auto own = std::ranges::find(flows_, flow, &decltype(flows_)::value_type::first);
    if (own == flows_.end()) own = flows_.emplace(own, flow, Queue());
    own->second.push_back(ticket);
  }
  dispatch();
  return std::make_unique<RowPlace>(*this, ticket);
}

std::unique_ptr<live::Throttle::Call> Governor::admit_call(
    double most_cost, bool goes_on, net::Loop& loop, net::Task send,
    std::function<void(const Usage&)> on_settled) {
  const auto ticket = std::make_shared<Ticket>(loop, std::move(send), most_cost);
  std::unique_lock lock(mutex_);
  ticket->is_admitted = (calls_.empty() || goes_on) && can_pay(most_cost);
  if (ticket->is_admitted) {
    ++state_.calls;
    state_.reserved += most_cost;
  } else {
    calls_.insert(goes_on ? calls_.begin() : calls_.end(), ticket);
  }
  auto place = std::make_unique<CallPlace>(*this, ticket, std::move(on_settled));
  lock.unlock();
  if (place->waits()) on_shortage_();
  return place;
}

bool Governor::can_pay(double amount) const {
  return !is_closed_ &&
         (!limits_cost_ || state_.spent + state_.reserved + amount <= state_.granted);
}

void Governor::dispatch() {
  for (; !calls_.empty() && can_pay(calls_.front()->amount); calls_.pop_front()) {
    ++state_.calls;
    state_.reserved += calls_.front()->amount;
    Ticket::admit(calls_.front());
  }
  // When money is short, it goes to the rows that have begun.
  if (calls_.empty() && !is_closed_) start_rows();
}

void Governor::start_rows() {
  while (!flows_.empty() && state_.rows < concurrency_) {
    auto& [flow, queue] = flows_.front();
    if (flow != nullptr && state_.rows_left == 0) return;
    if (!queue.front()->is_gone) {
      if (flow != nullptr && state_.rows_left) --*state_.rows_left;
      ++state_.rows;
      Ticket::admit(queue.front());
    }
    queue.pop_front();
    if (queue.empty()) {
      flows_.pop_front();
    } else {
      flows_.splice(flows_.end(), flows_, flows_.begin());
    }
  }
}

void Governor::grant(double amount) {
  const std::scoped_lock lock(mutex_);
  state_.granted += amount;
  dispatch();
}

double Governor::take_back(double most) {
  const std::scoped_lock lock(mutex_);
  const double amount = std::clamp(state_.granted - state_.spent - state_.reserved, 0.0, most);
  state_.granted -= amount;
  return amount;
}

void Governor::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

Governor::State Governor::state() const {
  const std::scoped_lock lock(mutex_);
  State state = state_;
  state.waiting_calls = static_cast<int>(calls_.size());
  for (const auto& call : calls_) state.wanted += call->amount;
  return state;
}

}  // namespace tine::jobs
