#include "actors/live/live_turn.hpp"

#include "protocols/errors.hpp"
#include "protocols/findings.hpp"
#include "protocols/limits.hpp"
#include "trace/shared_journal.hpp"

namespace tine::live {

using std::chrono::duration_cast;

LiveTurn::LiveTurn(const Services& services, Setup setup)
    : services_(services), setup_(std::move(setup)) {}

AgentId LiveTurn::main_agent_id() const {
  return AgentId::of_turn(setup_.trace->turn());
}

LiveTurn::Clock::time_point LiveTurn::deadline() const {
  return begun_ + to_duration(services_.rules.limits().turn_timeout_s);
}

void LiveTurn::begin(Address main_agent, const std::stop_token& shutdown) {
  main_agent_ = std::move(main_agent);
  if (const auto& resumed = setup_.resumed) {
    usage_ = resumed->usage;
    ledger_.charge(usage_);
    ending_ = resumed->ending;
    schedule_write();
  } else {
    if (const auto* turn = std::get_if<TurnStarted>(&setup_.start))
      ledger_.last_request = turn->session.history;
    main_agent_(std::move(setup_.start));
  }
  on_cancel_.emplace(setup_.cancel.get_token(), [&loop = services_.loop, weak = weak_from_this()] {
    loop.post([weak] {
      if (const auto self = weak.lock()) {
        self->stop({ErrorCode::cancelled, "the turn was cancelled"});
      }
    });
  });
  on_shutdown_.emplace(shutdown, [cancel = setup_.cancel] { cancel.request_stop(); });
}

void LiveTurn::record(const AgentId& agent, const Event& event, std::span<const Effect> effects) {
  if (const auto* call = std::get_if<ModelFinished>(&event)) usage_ += call->outcome.usage;
  if (storage_error_) return;
  const auto at = duration_cast<std::chrono::microseconds>(Clock::now() - started_);
  setup_.trace->record(agent, at.count(), event, effects);
  schedule_write();
}

void LiveTurn::after_write(net::Task effect) {
  waiting_.emplace_back([this, effect = std::move(effect)] {
    if (!setup_.cancel.stop_requested()) effect();
  });
  schedule_write();
}

void LiveTurn::after_sync(net::Task effect) {
  after_write([this, effect = std::move(effect)] {
    on_disk_thread([this] { setup_.trace->journal().sync(); },
                   [this, effect] { after_write(effect); });
  });
}

void LiveTurn::emit(Progress progress) {
  if (!setup_.listener) return;
  waiting_.emplace_back([this, progress = std::move(progress)] { notify(progress); });
  schedule_write();
}

void LiveTurn::stream_text(const AgentId& agent, std::string_view text) {
  streamed_text_ += text;
  notify({.kind = Progress::Kind::text, .agent = agent.text(), .text = std::string(text)});
}

void LiveTurn::release() {
  if (--holds_ == 0) schedule_write();
}

void LiveTurn::schedule_write() {
  if (std::exchange(write_scheduled_, true)) return;
  services_.loop.post([self = shared_from_this()] { self->write(); });
}

void LiveTurn::write() {
  write_scheduled_ = false;
  missed_write_ = is_writing_;
  if (closed_ || is_writing_) return;
  // With no actor left, the checkpoint is sure to be the turn's last line.
  const bool last = holds_ == 0;
  try {
    if (!storage_error_ && last && ending_) setup_.trace->checkpoint(ending_->session);
    if (!storage_error_) setup_.trace->flush();
  } catch (...) {
    fail_storage(to_error(std::current_exception(), ErrorCode::storage));
  }
  written_.swap(waiting_);
  auto* shared = dynamic_cast<trace::SharedJournal*>(&setup_.trace->journal());
  if (shared == nullptr) return follow_write(last);
  is_writing_ = true;
  shared->store(last, [self = shared_from_this(), last](std::optional<Error> error) mutable {
    net::Loop& loop = self->services_.loop;
    loop.post([self = std::move(self), error = std::move(error), last] {
      self->is_writing_ = false;
      if (error && !self->storage_error_) self->fail_storage(*error);
      if (self->missed_write_) self->schedule_write();
      self->follow_write(last);
    });
  });
}

void LiveTurn::follow_write(bool was_last) {
  for (const net::Task& effect : std::exchange(written_, {})) {
    if (!storage_error_) effect();
  }
  if (was_last) close();
}

void LiveTurn::on_disk_thread(net::Task work, net::Task next) {
  hold();
  // The hold keeps the journal open; the turn itself travels back, to be destroyed on its loop.
  services_.disk_pool.post(
      [self = shared_from_this(), work = std::move(work), next = std::move(next)]() mutable {
        std::optional<Error> error;
        try {
          work();
        } catch (...) {
          error = to_error(std::current_exception(), ErrorCode::storage);
        }
        net::Loop& loop = self->services_.loop;
        loop.post([self = std::move(self), next = std::move(next), error] {
          if (error) self->fail_storage(*error);
          next();
          self->release();
        });
      });
}

void LiveTurn::stop(Error reason) {
  if (main_agent_) main_agent_(Stop{std::move(reason)});
}

void LiveTurn::fail_storage(Error error) {
  storage_error_ = error;
  stop(std::move(error));
}

void LiveTurn::notify(const Progress& progress) const {
  try {
    if (setup_.listener) setup_.listener(progress);
  } catch (...) {
    const Error error = to_error(std::current_exception(), ErrorCode::internal);
    if (services_.log) services_.log(LogLevel::warning, "a listener threw: " + error.message);
  }
}

void LiveTurn::close() {
  closed_ = true;
  main_agent_ = nullptr;
  on_shutdown_.reset();
  on_cancel_.reset();
  if (storage_error_ || !ending_ || (!setup_.sync_answer && !setup_.on_close)) return publish();
  on_disk_thread([this] { store_ending(); }, [this] { publish(); });
}

void LiveTurn::store_ending() const {
  if (setup_.sync_answer) setup_.trace->journal().sync();
  try {
    if (setup_.on_close) setup_.on_close(ending_->forks);
  } catch (...) {
    // The answer is in the trace, and does not depend on this.
    if (services_.log) {
      services_.log(LogLevel::warning,
                    to_error(std::current_exception(), ErrorCode::storage).message);
    }
  }
}

void LiveTurn::publish() {
  EndTurn ending = std::move(ending_).value_or(
      EndTurn{.answer = {TurnStatus::failed},
              .error = Error{ErrorCode::internal, "the main agent crashed"}});
  if (storage_error_) {
    ending.answer = {TurnStatus::failed};
    ending.error = storage_error_;
  }
  if (!ending.answer.text.empty() && ending.answer.text != streamed_text_) {
    stream_text(main_agent_id(), ending.answer.text);
  }
  TurnResult result{std::move(ending.answer), std::move(ending.error),
                    std::move(ending.forks),  usage_,
                    request().session,        setup_.trace->journal().location()};
  result.limits = std::move(ending.limits);
  // The caller may start the session's next turn, or leave, as soon as it has the result.
  setup_.trace.reset();
  setup_.listener = nullptr;
  std::exchange(setup_.on_end, {})(std::move(result));
}

}  // namespace tine::live
