#include "actors/turns/launcher.hpp"

#include "protocols/errors.hpp"
#include "protocols/findings.hpp"

namespace tine::turns {
namespace {

/// Each has a connection to PostgreSQL, whose distance they hide.
constexpr int shared_threads = 12;
constexpr int shared_threads_per_owner = 4;
constexpr int local_threads = 4;
constexpr int local_threads_per_owner = 2;

/// The trace still has such a turn open, and so does its row.
bool is_unfinished(const TurnResult& result) {
  return result.may_go_on || (result.error && result.error->code == ErrorCode::storage);
}

}  // namespace

Launcher::Launcher(const RuntimeOptions& options, live::TurnArchive& archive,
                   LocalTurns& local_turns, const Loops& loops)
    : options_(options), archive_(archive), local_turns_(local_turns), loops_(loops) {
  if (archive.is_shared()) {
    pool_.emplace(shared_threads, shared_threads_per_owner);
  } else {
    pool_.emplace(local_threads, local_threads_per_owner);
  }
}

void Launcher::launch(const Handle& turn, TurnPlan plan,
                      std::shared_ptr<const TurnResult> resumed) {
  live::LoopThread& thread = *loops_[next_loop_++ % loops_.size()];
  live::LiveTurn::Setup& setup = plan.setup;
  local_turns_.seat(turn, setup.request.session);
  if (options_.on_turn && !setup.only_to_end)
    options_.on_turn(Turn(turn), setup.resumed.has_value());
  turn->begin(setup.request.session, options_.log);
  if (turn->wants_events())
    setup.listener = [turn, &log = options_.log](const Progress& event) { turn->tell(event, log); };
  setup.cancel = turn->cancel;
  setup.try_suspend = [turn] { return turn->try_suspend(); };
  setup.shutdown = shutdown_.get_token();
  setup.leave = leave_.get_token();
  setup.on_end = [this, turn, closing = std::move(plan.closing), resumed = std::move(resumed),
                  &loop = thread.loop()](TurnResult result) {
    result.resumed = resumed;
    end(turn, closing, std::move(result), loop);
  };
  thread.start(std::move(setup));
}

Handle Launcher::relaunch(TurnPlan plan, Listener listener) {
  auto turn =
      std::make_shared<Turn::State>(plan.id, memory::owner_hash(plan.setup.request.user), true);
  turn->fingerprint = plan.setup.request.fingerprint;
  Turn(turn).listen(std::move(listener));
  local_turns_.reenter(turn);
  try {
    launch(turn, std::move(plan));
  } catch (...) {
    refuse(turn, "", to_error(std::current_exception(), ErrorCode::internal));
    throw;
  }
  return turn;
}

void Launcher::end(const Handle& turn, const TurnPlan::Closing& closing, TurnResult result,
                   net::Loop& loop) {
  if (!closing.has_rows || is_unfinished(result)) return settle(turn, std::move(result));
  if (live::TurnArchive::is_urgent(closing, result)) {
    return post(turn->owner, [this, turn, closing, result = std::move(result), &loop]() mutable {
      close(closing, result);
      loop.post(
          [this, turn, result = std::move(result)]() mutable { settle(turn, std::move(result)); });
    });
  }
  // The trace says that it has ended, so the answer need not wait for its row to say so too.
  post("closing " + turn->owner, [this, turn, closing] {
    close(closing, {});
    local_turns_.forget(turn);
  });
  local_turns_.leave(turn, true);
  turn->end(std::move(result), options_.log);
}

void Launcher::close(const TurnPlan::Closing& closing, const TurnResult& result) const {
  try {
    archive_.close_turn(closing, result);
  } catch (...) {
    // Whoever next looks at the row mends it from the trace.
    warn(to_error(std::current_exception(), ErrorCode::storage).message);
  }
}

void Launcher::refuse(const Handle& turn, const std::string& session, const Error& error,
                      std::shared_ptr<const TurnResult> resumed) {
  TurnResult result = failed_turn(error, session);
  result.resumed = std::move(resumed);
  local_turns_.leave(turn);
  turn->end(std::move(result), options_.log, true);
}

void Launcher::settle(const Handle& turn, TurnResult result) {
  local_turns_.leave(turn);

  turn->end(std::move(result), options_.log);
}

void Launcher::post(const std::string& owner, net::Task task) {
  pool_->post(owner, std::move(task));
}

void Launcher::warn(const std::string& line) const {
  if (options_.log) options_.log(LogLevel::warning, line);
}

}  // namespace tine::turns
