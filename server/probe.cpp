#include "server/probe.hpp"

namespace tine::server {

void Probe::ask(std::function<void(const Answer&)> on_answer) {
  using namespace std::chrono_literals;
  answering_.post([this, on_answer = std::move(on_answer)] {
    std::unique_lock lock(mutex_);
    if (!is_asking_ && Clock::now() > last_asked_ + 200ms) {
      is_asking_ = true;
      last_asked_ = Clock::now();
      asking_.post([this] { put_question(); });
    }
    const bool is_answered =
        answered_.wait_until(lock, last_asked_ + 1s, [this] { return !is_asking_; });
    on_answer(is_answered ? answer_ : std::nullopt);
  });
}

void Probe::put_question() {
  Answer answer;
  try {
    answer = question_();
  } catch (const std::exception&) {
    answer.reset();
  }
  const std::scoped_lock lock(mutex_);
  answer_ = std::move(answer);
  is_asking_ = false;
  answered_.notify_all();
}

}  // namespace tine::server
