#include "actors/live/fork_calls.hpp"

#include <fmt/format.h>

#include "actors/machines/join.hpp"
#include "protocols/digest.hpp"
#include "protocols/errors.hpp"
#include "protocols/secrets.hpp"
#include "trace/encoder.hpp"

namespace tine::live {

class ForkCalls::Waiter {
 public:
  explicit Waiter(ForksDone on_done) : on_done_(std::move(on_done)) {}
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() { end({}, Error{ErrorCode::cancelled, "the call ended before its fork did"}); }

  void end(std::vector<Fork> forks, std::optional<Error> error) noexcept try {
    if (on_done_) std::exchange(on_done_, nullptr)(std::move(forks), std::move(error));
  } catch (...) {
    // The tool's reply goes with its callback, and that fails the call.
    return;
  }

 private:
  ForksDone on_done_;
};

std::function<void(ForkRequest, ForksDone)> ForkCalls::entry_for(EffectId run,
                                                                 const Credentials& secrets) {
  return [this, run, secrets, post = inbox_.sender()](ForkRequest request, ForksDone on_done) {
    post([this, run, secrets, request = std::move(request),
          waiter = std::make_shared<Waiter>(std::move(on_done))] {
      take(run, request, Secrets(secrets), waiter);
    });
  };
}

void ForkCalls::take(EffectId run, ForkRequest request, const Secrets& secrets,
                     const std::shared_ptr<Waiter>& waiter) {
  ToolForked event{run};
  try {
    const Rulebook& rulebook = turn_.services().rulebook;
    FileData files;
    for (Json& demand : request.demands) {
      lift_files(demand, rulebook.limits().file_bytes, files);
      demand = secrets.in_json(std::move(demand));
    }
    event.request = checked_fork(std::move(request), rulebook);
    turn_.keep_files(std::move(files));
  } catch (...) {
    return waiter->end({}, to_error(std::current_exception(), ErrorCode::bad_input));
  }
  // Named by what it asks, since a tool that runs again may ask in another order.
  std::string text;
  trace::encode(text, Event(event), nullptr);
  for (int count = 1; event.name.empty() || waiters_.contains({run, event.name}); ++count)
    event.name = fmt::format("{:016x}.{}", digest(text), count);
  waiters_[{run, event.name}] = waiter;
  deliver_(std::move(event));
}

void ForkCalls::answer(GiveForks effect) {
  const auto found = waiters_.find({effect.run, effect.name});
  if (found != waiters_.end() && found->second)
    std::exchange(found->second, nullptr)->end(std::move(effect.forks), std::nullopt);
}

void ForkCalls::keep_only(const std::function<bool(EffectId)>& is_running) {
  std::erase_if(waiters_, [&](const auto& entry) { return !is_running(entry.first.first); });
}

}  // namespace tine::live
