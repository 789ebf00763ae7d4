#include "actors/live/call_spreader.hpp"

#include <algorithm>

#include "protocols/errors.hpp"

namespace tine::live {
namespace {

/// Waking another thread costs more than it saves until a loop is so many calls ahead of it.
constexpr int lead_worth_sharing = 128;

/// Counts against the loop that it runs on, until its agent ends or makes the next.
class CountedCall : public Pending {
 public:
  explicit CountedCall(const Services& place) : place_(place) { ++*place_.model_calls; }
  CountedCall(const CountedCall&) = delete;
  CountedCall& operator=(const CountedCall&) = delete;
  ~CountedCall() override { --*place_.model_calls; }

 protected:
  const Services& place() const { return place_; }

 private:
  const Services& place_;
};

class CallAtHome final : public CountedCall {
 public:
  CallAtHome(const Services& home, ModelClient& model, ModelCall call)
      : CountedCall(home), running_(model.call(std::move(call))) {}

 private:
  std::unique_ptr<Pending> running_;
};

class CallElsewhere final : public CountedCall {
 public:
  CallElsewhere(const Services& home, const Services& there, ModelCall call)
      : CountedCall(there), inbox_(home.loop), away_(std::make_shared<Away>(*call.agent)) {
    call.agent = &away_->agent;
    bring_home(call.on_done, on_done_);
    bring_home(call.on_queued, on_queued_);
    bring_home(call.on_retry, on_retry_);
    bring_home<std::string>(call.on_text, on_text_);
    there.loop.post([&there, away = away_, call = std::move(call)]() mutable {
      if (away->is_given_up) return;
      const auto on_done = call.on_done;
      try {
        away->running = there.model_of(away->agent).call(std::move(call));
      } catch (...) {
        on_done({.error = to_error(std::current_exception(), ErrorCode::internal)});
      }
    });
  }
  CallElsewhere(const CallElsewhere&) = delete;
  CallElsewhere& operator=(const CallElsewhere&) = delete;

  ~CallElsewhere() override {
    away_->is_given_up = true;
    place().loop.post([away = std::move(away_)] { away->running.reset(); });
  }

 private:
  struct Away {
    AgentId agent;
    std::unique_ptr<Pending> running;  ///< For the other loop alone.
    std::atomic<bool> is_given_up = false;
  };

  /// Keeps the callback, and leaves one in its place that posts a copy of its argument here.
  template <class Copy = void, class Argument>
  void bring_home(std::function<void(Argument)>& sent, std::function<void(Argument)>& kept) {
    using Posted = std::conditional_t<std::is_void_v<Copy>, std::decay_t<Argument>, Copy>;
    if (!sent) return;
    kept = std::exchange(sent, [&kept, post = inbox_.sender()](Argument argument) {
      post([&kept, posted = Posted(std::forward<Argument>(argument))]() mutable {
        kept(std::move(posted));
      });
    });
  }

  net::Inbox inbox_;  ///< Drops what comes after the call was given up.
  std::shared_ptr<Away> away_;
  decltype(ModelCall::on_done) on_done_;
  decltype(ModelCall::on_queued) on_queued_;
  decltype(ModelCall::on_retry) on_retry_;
  decltype(ModelCall::on_text) on_text_;
};

}  // namespace

std::unique_ptr<Pending> CallSpreader::call(const Services& home, ModelCall call) {
  if (const Services* there = idler_loop(home, call))
    return std::make_unique<CallElsewhere>(home, *there, std::move(call));
  ModelClient& model = home.model_of(*call.agent);
  return std::make_unique<CallAtHome>(home, model, std::move(call));
}

const Services* CallSpreader::idler_loop(const Services& home, const ModelCall& call) {
  // A job's cap must know at once that a call has been given up.
  if (*home.model_calls < lead_worth_sharing || call.pay_again ||
      !home.model_of(*call.agent).may_spread())
    return nullptr;
  std::call_once(found_, [this] { loops_ = find_loops_(); });
  const Services& idlest =
      *std::ranges::min(loops_, {}, [](const Services* loop) { return loop->model_calls->load(); });
  return *idlest.model_calls + lead_worth_sharing <= *home.model_calls ? &idlest : nullptr;
}

}  // namespace tine::live
