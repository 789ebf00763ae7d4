#include "apps/cli/interrupts.hpp"

#include <csignal>
#include <cstdlib>
#include <utility>

#include "apps/cli/invocation.hpp"

namespace tine::cli {
namespace {

sigset_t interrupting_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

Interrupts::Interrupts() {
  const sigset_t signals = interrupting_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::jthread([this](const std::stop_token& done) { watch(done); });
}

Interrupts::~Interrupts() {
  watcher_.request_stop();
  pthread_kill(watcher_.native_handle(), SIGINT);
}

void Interrupts::on_interrupt(std::function<void()> handler) {
  const std::scoped_lock lock(mutex_);
  handler_ = std::move(handler);
  if (interrupted_) handler_();
}

void Interrupts::reset() {
  const std::scoped_lock lock(mutex_);
  handler_ = nullptr;
  interrupted_ = false;
}

void Interrupts::watch(const std::stop_token& done) {
  const sigset_t signals = interrupting_signals();
  for (int signal = 0; sigwait(&signals, &signal) == 0 && !done.stop_requested();) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(interrupted_, true)) std::_Exit(exit_status::interrupted);
    if (handler_) handler_();
  }
}

}  // namespace tine::cli
