#include "actors/jobs/runner.hpp"

#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "protocols/findings.hpp"

namespace tine::jobs {
namespace {

using namespace std::chrono_literals;

/// Waking a thread for each row would cost as much as the row.
constexpr auto news_period = 50ms;
constexpr auto grace_after_stop = 3s;
/// A call that is given up costs all that it had set aside.
constexpr auto grace_under_cap = 120s;
constexpr auto pulse_period = 500ms;
/// Without a bound on a reply there is none on its cost.
constexpr int usual_output_cap = 4096;
/// Of the cap, drawn ahead so that calls do not wait for the store.
constexpr double share_in_hand = 0.005;

}  // namespace

class Runner::TurnThrottle final : public live::Throttle {
 public:
  TurnThrottle(Runner& runner, std::string marks, std::map<int, Usage> usages)
      : runner_(runner), marks_(std::move(marks)), usages_(std::move(usages)) {}

  bool is_wanted(int row) const override { return marks_.at(row) != mark::dropped; }

  std::unique_ptr<Pending> admit_row(net::Loop& loop, const AgentId& row,
                                     net::Task start) override {
    return runner_.governor_.admit_row(this, row.attempt() > 0, loop, std::move(start));
  }

  std::unique_ptr<Call> admit_call(net::Loop& loop, const AgentId& agent, double most_cost,
                                   net::Task send) override {
    Usage& usage = usages_[agent.depth() > 0 ? live::row_of(agent) : -1];
    return runner_.governor_.admit_call(most_cost, usage.model_calls > 0, loop, std::move(send),
                                        [&usage](const Usage& more) { usage += more; });
  }

  int output_cap() const override { return runner_.options_.max_cost > 0 ? usual_output_cap : 0; }

  Usage usage_of(int row) const override {
    const auto found = usages_.find(row);
    return found == usages_.end() ? Usage() : found->second;
  }

 private:
  Runner& runner_;
  std::string marks_;
  std::map<int, Usage> usages_;
};

Runner::Runner(const Site& site, JobStore& store, const JobOptions& options)
    : site_(site),
      store_(store),
      options_(options),
      governor_(options.concurrency,
                options.trial > 0 ? std::optional(options.trial) : std::nullopt,
                options.max_cost > 0, [this] { post([] {}, true); }) {}

Runner::~Runner() {
  governor_.close();
  leave_.request_stop();
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return unended_ == 0; });
  }
  try {
    const Governor::State last = state();
    if (last.spent != last.granted) store_.hold(last.spent - last.granted);
  } catch (...) {
    site_.warn(to_error(std::current_exception(), ErrorCode::storage).message);
  }
}

void Runner::launch(Order order) {
  Recording& recording = order.recording;
  const bool is_todays = recording.edition == &site_.editions.of_today();
  const auto throttle =
      std::make_shared<TurnThrottle>(*this, order.marks, std::move(recording.usages));
  live::LiveTurn::Setup setup{.edition = is_todays ? nullptr : recording.edition,
                              .leave = leave_.get_token(),
                              .throttle = throttle,
                              .has_rows = !order.marks.empty(),
                              .files = std::move(order.files)};
  setup.request = {
      .text = order.start.text, .session = recording.session, .credentials = options_.credentials};
  order.start.unix_ms = std::chrono::duration_cast<std::chrono::milliseconds>(
                            site_.options.clock().time_since_epoch())
                            .count();
  if (trace::TraceParent::parse(options_.traceparent))
    order.start.traceparent = options_.traceparent;
  if (recording.turn) {
    recording.trace->reopen_turn();
    if (recording.has_new_model) recording.trace->change_model(recording.edition->preamble);
    setup.elapsed = std::chrono::milliseconds(
        std::max<std::int64_t>(order.start.unix_ms - recording.turn->start.unix_ms, 0));
    setup.resumed = std::move(recording.turn);
  }
  setup.start = std::move(order.start);
  setup.trace = std::move(recording.trace);
  if (order.on_row) {
    setup.listener = [this, throttle, on_row = std::move(order.on_row)](const Progress& event) {
      if (event.kind != Progress::Kind::fork_finished || AgentId::parse(event.agent).depth() != 1)
        return;
      const Fork& fork = *event.fork;
      post([on_row, fork,
            usage = throttle->usage_of(fork.index)] { on_row(fork.index, fork.finding, usage); },
           fork.finding.error.has_value());
    };
  }
  setup.on_end = [this, on_end = std::move(order.on_end)](TurnResult result) {
    // Under one lock, since the runner may be gone as soon as it is released.
    const std::scoped_lock lock(mutex_);
    tasks_.emplace_back([this, on_end, result = std::move(result)] {
      --turns_;
      on_end(result);
    });
    has_urgent_ = true;
    --unended_;
    changed_.notify_all();
  };
  const std::scoped_lock lock(mutex_);
  site_.loops[next_loop_++ % site_.loops.size()]->start(std::move(setup));
  ++unended_;
  ++turns_;
}

void Runner::post(net::Task task, bool is_urgent) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (is_urgent && !std::exchange(has_urgent_, true)) changed_.notify_all();
}

void Runner::go_on(bool waits) {
  std::unique_lock lock(mutex_);
  if (waits) changed_.wait_for(lock, news_period, [this] { return has_urgent_; });
  has_urgent_ = false;
  const std::vector<net::Task> tasks = std::exchange(tasks_, {});
  lock.unlock();
  for (const net::Task& task : tasks) task();
  if (options_.stop.stop_requested()) stop(JobStatus::stopped);
  if (!is_stopping()) pay();
  if (is_stopping()) leave_if_still();
}

void Runner::pay() {
  Governor::State now = state();
  if (options_.max_cost == 0) {
    // A later run may have a cap.
    if (now.spent <= now.granted || Clock::now() - paid_at_ < 1s) return;
    paid_at_ = Clock::now();
    return governor_.grant(store_.hold(now.spent - now.granted));
  }
  const double in_hand = turns_ == 0 ? 0 : options_.max_cost * share_in_hand;
  const double lack = now.spent + now.reserved + now.wanted + in_hand - now.granted;
  if (store_.is_shared()) share(now, -lack - in_hand);
  if (turns_ == 0 || (lack < in_hand / 2 && now.waiting_calls == 0)) return;
  governor_.grant(store_.hold(lack, options_.max_cost));
  now = state();
  if (now.waiting_calls == 0 || now.calls > 0) return;
  if (store_.is_shared() && may_get_more()) return;
  now = state();
  stop(JobStatus::capped,
       fmt::format("{:.6g} of the cap of {:g} is spent or set aside, and a call could cost {:.2g}",
                   store_.held() - (now.granted - now.spent), options_.max_cost,
                   now.wanted / now.waiting_calls));
}

void Runner::share(const Governor::State& now, double surplus) {
  if (now.calls > 0 && Clock::now() - paid_at_ > pulse_period) {
    paid_at_ = Clock::now();
    store_.beat();
  }
  if (const double back = surplus > 0 ? governor_.take_back(surplus) : 0; back > 0)
    store_.hold(-back);
}

bool Runner::may_get_more() {
  // What is too little for one call may be enough with another process's.
  if (const double back = governor_.take_back(options_.max_cost); back > 0) store_.hold(-back);
  if (const std::int64_t pulse = store_.pulse(); std::exchange(pulse_, pulse) != pulse)
    pulse_at_ = Clock::now();
  return Clock::now() - pulse_at_ < 6 * pulse_period;
}

void Runner::stop(JobStatus reason, std::string message) {
  if (is_stopping()) return;
  status_ = reason;
  message_ = std::move(message);
  stopped_at_ = Clock::now();
  governor_.close();
}

void Runner::leave_if_still() {
  const bool is_overdue =
      options_.stop.stop_requested() &&
      Clock::now() - stopped_at_ > (options_.max_cost > 0 ? grace_under_cap : grace_after_stop);
  if (is_overdue || state().is_still()) leave_.request_stop();
}

}  // namespace tine::jobs
