#include "actors/live/housekeeper.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/live/assembly.hpp"
#include "actors/machines/curator.hpp"
#include "memory/curation.hpp"
#include "memory/sessions.hpp"
#include "protocols/errors.hpp"

namespace tine::live {
namespace {

constexpr int rows_per_sweep = 256;
constexpr std::size_t max_runs = 4;

/// Other processes add work without a word to this one.
constexpr UnixMs longest_sleep_ms = 30'000;

/// For a session that another process is curating.
constexpr UnixMs busy_rest_ms = 1000;

constexpr UnixMs erasure_period_ms = 3'600'000;

/// A turn's budget is not the curator's, whose work would otherwise stay queued for ever.
Limits without_budget(Limits limits) {
  limits.turn_tokens = 0;
  limits.turn_cost = 0;
  return limits;
}

Json use_store(const memory::Keeper& keeper, const std::string& user, const UseStore& effect) {
  if (effect.operation != next_task_operation)
    return keeper.write(user, memory::commit, effect.session, *effect.task, *effect.proposal);
  // The user's turns need not wait while a task is read.
  Json task = keeper.read(memory::task_of, effect.session);
  return task.is_null() ? keeper.write(user, memory::next_task, effect.session) : task;
}

/// One transaction for each owner.
void change_each(const memory::Keeper& keeper, const std::vector<SessionRow>& sessions,
                 const std::function<void(const memory::Context&, std::int64_t id)>& change) {
  std::map<std::string, std::vector<std::int64_t>> by_owner;
  for (const SessionRow& row : sessions)
    by_owner[memory::owner_of(row.user, row.name)].push_back(row.id);
  for (const auto& owned : by_owner) {
    keeper.write(owned.first, [&](const memory::Context& context) {
      for (const std::int64_t id : owned.second) change(context, id);
    });
  }
}

}  // namespace

Housekeeper::Housekeeper(LoopThread& thread, Setup setup)
    : thread_(thread),
      setup_(std::move(setup)),
      rulebook_({setup_.curates ? memory::curator_prefix() : Prefix(),
                 {without_budget(setup_.shared.rulebook.limits())},
                 setup_.shared.provider.identity()}),
      preamble_(rulebook_.blueprint()) {
  thread_.loop().post([this] {
    const auto subscriber = [this](void (Housekeeper::*handle)(const SessionRow&)) {
      return [this, handle](const SessionRow& session) {
        (this->*handle)(session);
        --deliveries_;
        settle();
      };
    };
    publish_ = thread_.actors().spawn_publisher(
        {subscriber(&Housekeeper::curate), subscriber(&Housekeeper::announce)});
    sweep();
  });
}

Housekeeper::~Housekeeper() {
  stopping_.request_stop();
  const std::future<void> stopped = stopped_.get_future();
  thread_.loop().post([this] {
    closing_ = true;
    settle();
  });
  stopped.wait();
}

void Housekeeper::wake(net::Task when_idle) {
  thread_.loop().post([this, when_idle = std::move(when_idle)] {
    if (when_idle) when_idle_.push_back(when_idle);
    sweep_again_ = true;
    settle();
  });
}

void Housekeeper::sweep() {
  sweeping_ = true;
  sweep_again_ = false;
  timer_.reset();
  store_pool_.post(
      [this, announced = std::exchange(announced_, {}), failed = std::exchange(failed_, {})] {
        Agenda agenda;
        try {
          agenda = read_agenda(announced, failed);
          if (const UnixMs now = setup_.keeper.now(); now >= next_erasure_) {
            next_erasure_ = now + erasure_period_ms;
            setup_.apply_retention();
          }
        } catch (...) {
          warn(to_error(std::current_exception(), ErrorCode::storage).message);
        }
        thread_.loop().post([this, agenda = std::move(agenda)] {
          sweeping_ = false;
          if (!closing_) follow(agenda);
          settle();
        });
      });
}

Housekeeper::Agenda Housekeeper::read_agenda(const std::vector<SessionRow>& announced,
                                             const std::vector<Failure>& failed) const {
  using memory::Context;
  const memory::Keeper& keeper = setup_.keeper;
  change_each(keeper, announced, memory::mark_announced);
  for (const auto& [session, was_last_try] : failed)
    keeper.write(session.user, memory::postpone, session.id, was_last_try);
  change_each(keeper, keeper.read([](const Context& context) {
    return context.rows.sessions_past_expiry(context.now, rows_per_sweep);
  }),
              memory::expire_session);
  return setup_.keeper.read([this](const Context& context) {
    Agenda agenda{.next_deadline = context.rows.next_deadline(context.now)};
    if (setup_.curates) {
      agenda.due = context.rows.sessions_due(context.now, context.has_model, rows_per_sweep);
    }
    if (setup_.subscriber) agenda.unannounced = context.rows.sessions_unannounced(rows_per_sweep);
    return agenda;
  });
}

void Housekeeper::follow(const Agenda& agenda) {
  const UnixMs now = setup_.keeper.now();
  std::erase_if(resting_until_, [now](const auto& entry) { return entry.second <= now; });
  // Users take turns: those whose last run began longest ago come first.
  std::vector<SessionRow> due = agenda.due;
  std::map<std::string, std::uint64_t> last_runs;
  for (const SessionRow& session : due) last_runs[session.user] = last_runs_[session.user];
  last_runs_ = std::move(last_runs);
  std::ranges::stable_sort(due, {}, [this](const SessionRow& row) { return last_runs_[row.user]; });
  for (const SessionRow& session : agenda.unannounced) deliveries_ += publish_(session);
  for (const SessionRow& session : due) {
    if (!session.ended_ms) {
      curate(session);
    } else if (std::ranges::count(agenda.unannounced, session.id, &SessionRow::id) == 0) {
      deliveries_ += publish_(session);
    }
  }

  UnixMs next =
      std::min(agenda.next_deadline.value_or(now + longest_sleep_ms), now + longest_sleep_ms);
  for (const auto& [id, until] : resting_until_) next = std::min(next, until);
  sweep_again_ = sweep_again_ || next <= now;
  timer_ = thread_.loop().after(std::chrono::milliseconds(next - now), [this] {
    sweep_again_ = true;
    settle();
  });
}

void Housekeeper::announce(const SessionRow& session) {
  if (!setup_.subscriber || !session.unannounced) return;
  try {
    setup_.subscriber({session.name, session.user, session.expired});
  } catch (...) {
    warn("a subscriber threw: " + to_error(std::current_exception(), ErrorCode::internal).message);
  }
  announced_.push_back(session);
  sweep_again_ = true;
}

void Housekeeper::curate(const SessionRow& session) {
  const bool is_due = session.due_ms && *session.due_ms <= setup_.keeper.now();

  const bool can = setup_.curates && (!session.needs_model ||
                                      rulebook_.blueprint().model.dialect != scripted_dialect);
  if (!can || !is_due || closing_ || resting_until_.contains(session.id)) return;
  if (runs_.size() == max_runs || !runs_.emplace(session.user, session.id).second) return;
  last_runs_[session.user] = ++runs_begun_;
  // The trace's lock also keeps other processes from paying for the same model calls. Taking it may
  // wait for another machine.
  store_pool_.post([this, session] {
    const auto trace = std::make_shared<std::unique_ptr<trace::SessionTrace>>();
    std::optional<Error> error;
    try {
      *trace = std::make_unique<trace::SessionTrace>(setup_.journals.open(session.name, false),
                                                     session.name, session.user, preamble_,
                                                     setup_.shared.log);
      // If its user was erased meanwhile, nobody would erase this trace.
      if (!setup_.keeper.read([&](const memory::Context& context) {
            return context.rows.session(session.id).has_value();
          })) {
        setup_.journals.erase(session.name);
        trace->reset();
        error = Error{ErrorCode::cancelled, "the session was erased"};
      }
    } catch (...) {
      error = to_error(std::current_exception(), ErrorCode::internal);
    }
    thread_.loop().post([this, session, trace, error]() mutable {
      try {
        if (!error) return start_run(session, std::move(*trace));
      } catch (...) {
        error = to_error(std::current_exception(), ErrorCode::internal);
      }
      end_run(session, error);
      settle();
    });
  });
}

void Housekeeper::start_run(const SessionRow& session, std::unique_ptr<trace::SessionTrace> trace) {
  const LoopThread::Shared& shared = setup_.shared;
  if (!services_) {
    model_ = shared.provider.open(thread_.loop(), rulebook_.blueprint().prefix, shared.log);
    services_.emplace(Services{shared.application, rulebook_, shared.log, shared.tool_pool,
                               store_pool_, thread_.loop(), *model_, prefix_guard_, shared.gates,
                               shared.on_model_call,
                               context_version(shared.application, rulebook_.blueprint()),
                               std::bind_front(use_store, std::cref(setup_.keeper))});
    services_->watchers = shared.watchers;
  }
  const auto run = std::make_shared<LiveTurn>(
      *services_,
      LiveTurn::Setup{.request = TurnRequest{.session = session.name, .user = session.user},
                      .start = CuratorStarted{session.id, setup_.keeper.now()},
                      .trace = std::move(trace),
                      .shutdown = stopping_.get_token(),
                      .on_end = [this, session](const TurnResult& result) {
                        end_run(session, result.error);
                        settle();
                      }});
  run->begin(thread_.actors().spawn_curator(run));
}

void Housekeeper::end_run(const SessionRow& session, const std::optional<Error>& error) {
  runs_.erase(session.user);
  sweep_again_ = true;
  if (!error || error->code == ErrorCode::cancelled) return;
  const bool is_busy = error->code == ErrorCode::session_busy;
  resting_until_[session.id] =
      setup_.keeper.now() +
      (is_busy ? busy_rest_ms : memory::to_ms(setup_.keeper.options().retry_s));
  if (is_busy) return;
  const bool gives_up = memory::is_last_try(session, error->code);
  failed_.push_back({session, gives_up});
  warn(fmt::format("session {} {}: {}", session.name,
                   gives_up ? "is set aside, and ending it again gives the curator another try"
                            : "stays queued for the curator",
                   error->message));
}

/// Decides what comes next, after anything has happened.
void Housekeeper::settle() {
  if (sweeping_ || deliveries_ > 0) return;
  const bool has_news = !announced_.empty() || !failed_.empty();
  if (closing_ ? has_news : sweep_again_) return sweep();
  if (!runs_.empty()) return;
  for (const net::Task& task : std::exchange(when_idle_, {})) task();
  if (!closing_ || !publish_) return;
  timer_.reset();
  publish_ = nullptr;
  // Posted, so that the run that has just ended is done with the model's client.
  thread_.loop().post([this] {
    model_.reset();
    std::promise<void>(std::move(stopped_)).set_value();
  });
}

void Housekeeper::warn(const std::string& line) const {
  if (setup_.shared.log) setup_.shared.log(LogLevel::warning, line);
}

}  // namespace tine::live
