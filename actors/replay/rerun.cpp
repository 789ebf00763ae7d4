#include "tine/rerun.hpp"

#include <mutex>

#include "actors/live/assembly.hpp"
#include "actors/live/make_blueprint.hpp"
#include "actors/machines/agent.hpp"
#include "actors/replay/recorded_model.hpp"
#include "actors/replay/scratch.hpp"
#include "actors/valid_options.hpp"
#include "protocols/errors.hpp"
#include "protocols/parts.hpp"
#include "protocols/tool_reply.hpp"
#include "trace/journals.hpp"

namespace tine::replay {
namespace {

/// Takes the first of `calls` that fits and has not been taken, or else the last that fits. Those
/// of the agent that has the idempotency key `key` go before all others.
template <class Outcome>
const Outcome* next_outcome(const std::vector<AskedOf<Outcome>>& calls, const std::string& tool,
                            const Json& arguments, std::string_view key,
                            std::set<const void*>& taken) {
  const std::size_t start = key.find('/') + 1;
  const std::string_view agent = key.substr(start, key.rfind('/') - start);
  const Outcome* found = nullptr;
  for (const bool takes_any : {false, true}) {
    for (const AskedOf<Outcome>& call : calls) {
      if (!call.outcome || call.tool != tool || *call.arguments != arguments ||
          (!takes_any && call.agent.text() != agent))
        continue;
      found = &*call.outcome;
      if (taken.insert(found).second) break;
    }
    if (found != nullptr) break;
  }
  return found;
}

class Rerunner {
 public:
  Rerunner(const std::filesystem::path& trace, Application application, RuntimeOptions runtime,
           const RerunOptions& options)
      : options_(options), recording_(read_transcript(trace)), turn_(&recording_.turns.front()) {
    if (options.live && !runtime.provider)
      throw Exception(ErrorCode::bad_setting, "a live rerun needs a provider");
    for (Tool& tool : application.tools) {
      if (!may_run(tool)) serve_from_recording(tool);
    }
    // Who lags is a matter of timing, and a recorded reply takes no time.
    application.hedge = false;
    runtime = valid_options(confined(std::move(runtime)));
    today_ = live::make_blueprint(live::assemble(application, runtime.context), runtime);
    runtime_.emplace(std::move(application), std::move(runtime));
    scratch_.take_files_of(trace);
  }

  Rerun run() {
    for (const TurnTranscript& turn : recording_.turns) {
      // The session went on, so a crash or a cancel had cut this turn short.
      const bool is_cut =
          turn.ending ? was_cancelled(*turn.ending) : &turn != &recording_.turns.back();
      if (is_cut) {
        follows_recording_ = true;
      } else {
        rerun_.turns.push_back(run_turn(turn));
        compared_.turns.push_back(turn);
      }
    }
    runtime_.reset();
    if (rerun_.turns.empty())
      throw Exception(ErrorCode::bad_input, "each turn of the trace was cancelled");
    rerun_.changes = changes_between(compared_, read_transcript(scratch_.trace_file()));
    rerun_.recorded_calls = counts_.recorded;
    rerun_.live_calls = counts_.live;
    if (!rerun_.flaw) rerun_.flaw = counts_.failure;
    if (!options_.save.empty()) save();
    return std::move(rerun_);
  }

 private:
  static bool was_cancelled(const EndTurn& ending) {
    return ending.error && ending.error->code == ErrorCode::cancelled;
  }

  bool may_run(const Tool& tool) const {
    using enum RerunOptions::Tools;
    return !is_runnable(tool) || options_.tools == all ||
           (tool.read_only && (options_.tools == read_only || tool.forks));
  }

  void serve_from_recording(Tool& tool) {
    for (const TurnTranscript& turn : recording_.turns) {
      if (tool.forks && std::ranges::count(turn.tool_calls, tool.name, &AskedOf<Message>::tool) > 0)
        throw Exception(
            ErrorCode::bad_setting,
            tool.name +
                " forks, so a rerun must run it, and it is not read-only; let all tools run");
    }
    tool.run_async = nullptr;
    tool.limits = {};
    tool.shown_fields.clear();
    tool.run = [this, name = tool.name](const Json& arguments, const ToolContext& context) {
      const std::scoped_lock lock(mutex_);
      rerun_.unrun_tools.insert(name);
      const Message* result =
          next_outcome(turn_.load()->tool_calls, name, arguments, context.idempotency_key, taken_);
      if (result == nullptr && !rerun_.flaw)
        rerun_.flaw =
            name +
            " did not run, and the recording has no call with its arguments; let all tools run";
      if (result == nullptr)
        throw Exception(ErrorCode::refused,
                        "This tool is off, and the recording has no such call.");
      if (!result->is_error) return *data_of(*result);
      const Error error = error_in(*data_of(*result));
      throw Exception(error.code, error.message);
    };
  }

  RuntimeOptions confined(RuntimeOptions runtime) {
    scratch_.confine(runtime);
    runtime.threads = 1;
    runtime.approve = nullptr;
    runtime.telemetry = {};
    runtime.on_model_call = nullptr;
    runtime.on_turn = nullptr;
    runtime.clock = [this] {
      return std::chrono::system_clock::time_point(
          std::chrono::milliseconds(turn_.load()->start.unix_ms));
    };
    const auto recorded = [this](bool of_executors, std::shared_ptr<const Provider> own) {
      return recorded_model(recording_, of_executors, options_.live ? std::move(own) : nullptr,
                            counts_);
    };
    if (runtime.executor_provider ||
        (!options_.live && turn_.load()->blueprint->policy.executor_model))
      runtime.executor_provider = recorded(true, runtime.executor_provider);
    runtime.provider = recorded(false, runtime.provider);
    return runtime;
  }

  /// The recorded request, in the session as today's turns have left it.
  TurnStarted start_of(const TurnTranscript& turn, const SessionState& today) {
    TurnStarted start = turn.start;
    const SessionState& recorded = turn.start.session;
    if (!std::exchange(follows_recording_, false) && today.serial == recorded.serial &&
        today.history.digest() != last_history_) {
      start.session = today;
      start.session.memory = recorded.memory;
    }
    // The recalled entries stay; the revision is that of a database which is not here.
    start.session.memory_revision.reset();
    start.turn_id.clear();
    start.traceparent.clear();
    if (start.fork) start.fork->hedge = false;
    start.defers_approvals = std::ranges::none_of(
        turn.approvals, [](const auto& asked) { return asked.outcome && asked.outcome->error; });
    last_history_ = turn.ending ? turn.ending->session.history.digest() : 0;
    return start;
  }

  TurnResult run_turn(const TurnTranscript& turn) {
    turn_ = &turn;
    scratch_.write(recording_.user, today_, [&](trace::SessionTrace& trace) {
      const Rulebook rulebook(today_);
      const Event start = start_of(turn, trace.state());
      trace.record(turn.id, 0, start, Agent::make(start, turn.id, rulebook)->step(start));
    });
    const std::optional<Turn> running =
        runtime_->resume(scratch_.session(), {}, options_.credentials);
    if (!running) throw Exception(ErrorCode::internal, "the rerun's turn did not start");
    TurnResult result = wait_for(*running);
    while (!result.pending.empty()) {
      std::vector<Decision> decisions = decisions_on(result.pending, turn);
      if (decisions.empty()) break;
      result = wait_for(
          runtime_->decide(scratch_.session(), std::move(decisions), {}, options_.credentials));
    }
    result.trace = options_.save.empty() ? "" : std::filesystem::absolute(options_.save).string();
    return result;
  }

  TurnResult wait_for(const Turn& turn) const {
    const std::stop_callback on_stop(options_.stop, [&turn] { turn.cancel(); });
    TurnResult result = turn.wait();
    if (options_.stop.stop_requested())
      throw Exception(ErrorCode::cancelled, "the rerun was stopped");
    return result;
  }

  /// As the user decided then. A call that is new is denied, unless the recording ends in a wait.
  std::vector<Decision> decisions_on(const std::vector<PendingCall>& calls,
                                     const TurnTranscript& turn) {
    const std::scoped_lock lock(mutex_);
    std::vector<Decision> decisions;
    for (const PendingCall& call : calls) {
      if (const Decided* then =
              next_outcome(turn.approvals, call.tool, *call.arguments, "", taken_)) {
        decisions.push_back({call.id, then->approved, then->arguments, then->reason});
      } else if (turn.ending) {
        decisions.push_back({.call = call.id, .reason = "The recording has no such call."});
      }
    }
    return decisions;
  }

  void save() const try {
    using enum std::filesystem::copy_options;
    std::filesystem::copy_file(scratch_.trace_file(), options_.save, overwrite_existing);
    if (const auto files = trace::files_folder(scratch_.trace_file());
        std::filesystem::is_directory(files))
      std::filesystem::copy(files, trace::files_folder(options_.save), skip_existing | recursive);
  } catch (const std::filesystem::filesystem_error& cause) {
    throw Exception(ErrorCode::storage,
                    "cannot write " + options_.save.string() + ": " + cause.code().message());
  }

  const RerunOptions& options_;
  const Transcript recording_;
  Transcript compared_;
  std::atomic<const TurnTranscript*> turn_;
  bool follows_recording_ = true;
  std::uint64_t last_history_ = 0;  ///< With which the last recorded turn ended.
  Scratch scratch_;
  Blueprint today_;
  CallCounts counts_;
  std::mutex mutex_;
  std::set<const void*> taken_;
  Rerun rerun_;
  std::optional<Runtime> runtime_;
};

}  // namespace
}  // namespace tine::replay

tine::Rerun tine::rerun_trace(const std::filesystem::path& trace, Application application,
                              RuntimeOptions runtime, const RerunOptions& options) {
  return replay::Rerunner(trace, std::move(application), std::move(runtime), options).run();
}
