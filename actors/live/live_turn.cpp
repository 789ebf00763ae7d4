#include "actors/live/live_turn.hpp"

#include "protocols/approvals.hpp"
#include "protocols/errors.hpp"
#include "protocols/findings.hpp"
#include "protocols/limits.hpp"
#include "trace/shared_journal.hpp"

namespace tine::live {

using std::chrono::duration_cast;

LiveTurn::LiveTurn(const Services& services, Setup setup)
    : services_(services), setup_(std::move(setup)) {
  const auto* start = resumed() ? &resumed()->start : std::get_if<TurnStarted>(&setup_.start);
  if (start != nullptr) began_ms_ = start->unix_ms;
  if (services.watchers.exporter != nullptr) {
    trace::SpanScope scope(request().session, main_agent_id(),
                           start != nullptr ? began_ms_ : unix_us() / 1000,
                           start != nullptr ? start->traceparent : "");
    // Its agents have had spans in an earlier life.
    if (resumed()) scope.seed += unix_us();
    if (scope.caller.is_sampled)
      span_scope_ = std::make_shared<const trace::SpanScope>(std::move(scope));
  }
  if (!setup_.defers_approvals || is_only_ending() || !services.rulebook.has_approvals()) return;
  standstill_.emplace();
  if (resumed() && resumed()->main_agent) standstill_->resume(*resumed()->main_agent);
}

AgentId LiveTurn::main_agent_id() const {
  return AgentId::of_turn(setup_.trace->turn());
}

std::int64_t LiveTurn::unix_us() const {
  const auto now = begun_on_wall_.time_since_epoch() + (Clock::now() - begun_);
  return duration_cast<std::chrono::microseconds>(now).count();
}

LiveTurn::Clock::time_point LiveTurn::deadline() const {
  if (setup_.has_rows) return Clock::time_point::max();
  return begun_ + to_duration(services_.rulebook.limits().turn_timeout_s);
}

TurnLedger& LiveTurn::ledger_of(const AgentId& agent) {
  if (!setup_.has_rows || agent.depth() == 0) return ledger_;
  const auto [entry, is_new] = row_ledgers_.try_emplace(row_of(agent));
  if (is_new && resumed()) entry->second.charge(setup_.throttle->usage_of(entry->first));
  return entry->second;
}

void LiveTurn::begin(Address main_agent) {
  main_agent_ = std::move(main_agent);
  keep_files(std::exchange(setup_.files, {}));
  if (Journal& journal = setup_.trace->journal(); journal.has_failed() && !is_only_ending())
    journal.set_failed(false);
  if (const auto& resumed = setup_.resumed) {
    usage_ = resumed->usage;
    ledger_.charge(usage_);
    ledger_.executors = resumed->executors;
    ending_ = resumed->ending;
    schedule_write();
  } else {
    if (const auto* turn = std::get_if<TurnStarted>(&setup_.start))
      ledger_.last_request = turn->session.history;
    main_agent_(std::move(setup_.start));
  }
  if (is_only_ending()) return stop(*setup_.only_to_end);
  on_cancel_.emplace(setup_.cancel.get_token(), from_any_thread([](LiveTurn& turn) {
                       turn.stop({ErrorCode::cancelled, "the turn was cancelled"});
                     }));
  on_shutdown_.emplace(setup_.shutdown, [cancel = setup_.cancel] { cancel.request_stop(); });
  on_leave_.emplace(
      setup_.leave, from_any_thread([](LiveTurn& turn) {
        if (!turn.closed_ && !turn.storage_error_ && !turn.setup_.cancel.stop_requested())
          turn.halt();
      }));
}

std::function<void()> LiveTurn::from_any_thread(std::function<void(LiveTurn&)> work) {
  return [&loop = services_.loop, weak = weak_from_this(), work = std::move(work)] {
    loop.post([weak, work] {
      if (const auto self = weak.lock()) work(*self);
    });
  };
}

void LiveTurn::record(const Agent& agent, const Event& event, std::span<const Effect> effects) {
  if (standstill_) standstill_->note(agent, event, effects);
  if (const auto* call = std::get_if<ModelFinished>(&event)) usage_ += call->outcome.usage;
  if (storage_error_) return;
  const auto at = duration_cast<std::chrono::microseconds>(Clock::now() - started_);
  setup_.trace->record(agent.id(), at.count(), event, effects);
  schedule_write();
}

void LiveTurn::record_retry(const AgentId& agent, const FailedAttempt& attempt) {
  if (storage_error_ || closed_ || is_halted()) return;
  const auto at = duration_cast<std::chrono::microseconds>(Clock::now() - started_);
  setup_.trace->record_retry(agent, at.count(), attempt);
  schedule_write();
}

void LiveTurn::record_stage(const AgentId& agent, trace::CallStage stage) {
  if (storage_error_ || closed_ || is_halted()) return;
  const auto at = duration_cast<std::chrono::microseconds>(Clock::now() - started_);
  setup_.trace->record_stage(agent, at.count(), stage);
  schedule_write();
}

std::optional<Decided> LiveTurn::decision_on(const AgentId& agent, EffectId question) const {
  const auto found = setup_.decisions.find(pending_id(began_ms_, agent, question));
  return found == setup_.decisions.end() ? std::nullopt : std::optional(found->second);
}

void LiveTurn::defer(const AgentId& agent, const AskApproval& question) {
  standstill_->defer(began_ms_, agent, question);
  suspend_if_still();
}

void LiveTurn::suspend_if_still() {
  if (!standstill_ || is_halted_ || storage_error_ || setup_.cancel.stop_requested()) return;
  std::vector<PendingCall> pending = standstill_->pending();
  if (pending.empty() || !setup_.try_suspend()) return;
  pending_ = std::move(pending);
  halt();
}

void LiveTurn::halt() {
  is_halted_ = true;
  stop({ErrorCode::cancelled, "the turn was left open"});
}

void LiveTurn::after_write(net::Task effect) {
  waiting_.emplace_back([this, effect = std::move(effect)] {
    if (!setup_.cancel.stop_requested()) effect();
  });
  schedule_write();
}

void LiveTurn::after_sync(net::Task effect) {
  // Each write to such a journal is on its disk.
  if (dynamic_cast<trace::SharedJournal*>(&setup_.trace->journal()) != nullptr)
    return after_write(std::move(effect));
  after_write([this, effect = std::move(effect)] {
    on_disk_thread([this] { setup_.trace->journal().sync(); },
                   [this, effect] { after_write(effect); });
  });
}

void LiveTurn::keep_files(FileData files) {
  if (files.empty()) return;
  ++unkept_files_;
  on_disk_thread([this, files = std::move(files)] { shelf_.keep(setup_.trace->journal(), files); },
                 [this] {
                   --unkept_files_;
                   schedule_write();
                 });
}

void LiveTurn::fetch_files(std::vector<FileRef> files, std::function<void(FileData)> use) {
  const auto data = std::make_shared<FileData>();
  on_disk_thread(
      [this, data, files = std::move(files)] {
        *data = shelf_.fetch(setup_.trace->journal(), files);
      },
      [this, data, use = std::move(use)] {
        if (!storage_error_ && !setup_.cancel.stop_requested()) use(std::move(*data));
      });
}

void LiveTurn::emit(Progress progress) {
  if (!setup_.listener) return;
  waiting_.emplace_back(
      [this, progress = std::move(progress)]() mutable { tell_now(std::move(progress)); });
  schedule_write();
}

void LiveTurn::tell_now(Progress progress) {
  if (!setup_.listener) return;
  progress.session = request().session;
  setup_.listener(progress);
}

void LiveTurn::stream_text(const AgentId& agent, std::string_view text) {
  streamed_text_ += text;
  if (has_listener())
    tell_now({.kind = Progress::Kind::text, .agent = agent.text(), .text = std::string(text)});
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
  if (closed_ || is_writing_ || unkept_files_ > 0) return;
  // With no actor left, the checkpoint is sure to be the turn's last line.
  const bool last = holds_ == 0;
  try {
    if (!storage_error_ && last && ending_) setup_.trace->checkpoint(ending_->session);
    if (!storage_error_ && last && !pending_.empty()) setup_.trace->suspend(pending_);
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

void LiveTurn::close() {
  closed_ = true;
  main_agent_ = nullptr;
  on_shutdown_.reset();
  on_cancel_.reset();
  on_leave_.reset();
  const bool is_shared = dynamic_cast<trace::SharedJournal*>(&setup_.trace->journal()) != nullptr;
  if (storage_error_ || !setup_.sync_answer || is_shared) return publish();
  on_disk_thread([this] { setup_.trace->journal().sync(); }, [this] { publish(); });
}

TurnResult LiveTurn::take_result() {
  Journal& journal = setup_.trace->journal();
  if (storage_error_) {
    journal.set_failed(true);
    TurnResult result = failed_turn(*storage_error_, "");
    if (ending_) result.forks = std::move(ending_->forks);
    result.may_go_on = !journal.has_failed();
    return result;
  }
  if (journal.has_failed()) journal.set_failed(false);
  if (ending_) {
    return {.answer = std::move(ending_->answer),
            .error = std::move(ending_->error),
            .forks = std::move(ending_->forks),
            .limits = std::move(ending_->limits)};
  }
  if (!pending_.empty()) return {.answer = {TurnStatus::needs_approval}, .pending = pending_};
  if (!is_halted_) {
    journal.set_failed(true);
    return failed_turn({ErrorCode::internal, "the main agent crashed"}, "");
  }
  TurnResult result =
      failed_turn({ErrorCode::cancelled, "the runtime has left the turn to be resumed"}, "");
  result.may_go_on = true;
  return result;
}

void LiveTurn::publish() {
  TurnResult result = take_result();
  result.usage = usage_;
  result.session = request().session;
  result.trace = setup_.trace->journal().location();
  if (!result.answer.text.empty() && result.answer.text != streamed_text_)
    stream_text(main_agent_id(), result.answer.text);
  // The caller may start the session's next turn, or leave, as soon as it has the result.
  setup_.trace.reset();
  setup_.listener = nullptr;
  std::exchange(setup_.on_end, {})(std::move(result));
}

}  // namespace tine::live
