#include "apps/python/bridge.hpp"

#include <mutex>
#include <set>
#include <shared_mutex>

#include <unistd.h>

#include "actors/machines/schema.hpp"
#include "apps/python/definition.hpp"
#include "apps/python/functions.hpp"
#include "apps/python/map.hpp"
#include "apps/python/trials.hpp"

namespace tine::python {

std::string replay(const std::string& file) {
  return dump_json(schema::write(replay_trace(std::filesystem::path(file))));
}

bool can_check(const std::string& pattern) {
  return Schema::can_check(pattern);
}

struct Bridge::State {
  std::optional<Turn> turn_for(const std::string& way, const Json& arguments,
                               const Listener& listener) {
    auto request = data_reader.as<TurnRequest>(arguments.at("request"));
    if (way == "start") return runtime->start(std::move(request), listener);
    if (way == "submit") return runtime->submit(std::move(request), listener);
    if (way == "resume") return runtime->resume(request.session, listener, request.credentials);
    if (way == "decide") {
      return runtime->decide(
          request.session,
          data_reader.as<std::vector<Decision>>(arguments.at("decisions"), "decisions"), listener,
          request.credentials);
    }
    const std::optional<Turn> turn =
        way == "cancel" ? runtime->cancel(request.session)
                        : runtime->find_turn(
                              request.key.empty() ? request.id : turn_id(request.user, request.key),
                              request.user.empty() ? std::nullopt : std::optional(request.user));
    if (turn) turn->listen(listener);
    return turn;
  }

  /// Returns the turn's id, or null. Its progress and end come as messages with Python's number.
  Json launch(const Json& arguments) {
    const std::int64_t id = arguments.at("turn");
    Listener listener;
    if (arguments.at("listens") == true)
      listener = [this, id](const Progress& event) {
        mailbox.post("event", id, schema::write(event));
      };
    const std::optional<Turn> turn = turn_for(arguments.at("way"), arguments, listener);
    if (!turn) return nullptr;
    std::unique_lock lock(turns_mutex);
    turns.emplace(id, *turn);
    if (arguments.at("way") == "find") only_found.insert(id);
    lock.unlock();
    turn->then([this, id, turn = *turn](const TurnResult& result) {
      turn.when_begun([&](const std::optional<Error>& refusal) {
        if (refusal) mailbox.post("refused", id, schema::write(refusal));
      });
      mailbox.post("end", id, schema::write(result));
      const std::scoped_lock relock(turns_mutex);
      turns.erase(id);
      only_found.erase(id);
    });
    return turn->id();
  }

  std::shared_ptr<Mailbox::Call> open_call(const Json& arguments) {
    if (auto call = mailbox.find(arguments.at("call"))) return call;
    throw Exception(ErrorCode::cancelled, "the tool's call has ended");
  }

  /// The forks come as a message with Python's number.
  Json fork(const Json& arguments) {
    const auto call = open_call(arguments);
    if (!call->offers.fork)
      throw Exception(ErrorCode::refused, "only a tool with forks=True can fork");
    call->offers.fork(data_reader.as<ForkRequest>(arguments.at("fork")),
                      [this, id = arguments.at("number").get<std::int64_t>()](
                          const std::vector<Fork>& forks, const std::optional<Error>& error) {
                        mailbox.post(
                            "forked", id,
                            {{"forks", schema::write(forks)}, {"error", schema::write(error)}});
                      });
    return nullptr;
  }

  /// The program's demands, mended as a model's would be. Throws if one misses their schema.
  Json conform(Json demands) const {
    const Application& application = agent.application;
    const Schema shape(application.demand_schema, !application.validate_demand);
    for (std::size_t at = 0; Json& demand : demands) {
      if (const auto fault = shape.conform(demand, fmt::format("demands[{}]", at++)))
        throw Exception(ErrorCode::bad_input, *fault);
    }
    return demands;
  }

  /// Until the agent is closed.
  Json work(const Json& arguments) {
    const schema::Reader<Functions> reader{.functions = Functions{&mailbox, closing.get_token()}};
    Worker(agent.application, agent.options, reader.as<WorkerOptions>(arguments))
        .wait(closing.get_token());
    return nullptr;
  }

  /// Python stops it by its number, perhaps before it has begun.
  std::stop_source trial(const Json& arguments) {
    const std::scoped_lock lock(turns_mutex);
    return trials[arguments.at("number")];
  }

  Json run_trial(decltype(rerun) run, const Json& arguments) {
    const std::stop_source stop = trial(arguments);
    const std::stop_callback on_close(closing.get_token(), [&stop] { stop.request_stop(); });
    return run(agent, arguments, stop.get_token());
  }

  Json command(const std::string& name, const Json& arguments) {
    if (name == "launch") return launch(arguments);
    if (name == "fork") return fork(arguments);
    if (name == "conform") return conform(arguments);
    if (name == "history") return schema::write(open_call(arguments)->offers.history);
    if (name == "note") {
      if (const auto call = open_call(arguments); call->offers.notes != nullptr)
        *call->offers.notes = arguments.at("notes");
      return nullptr;
    }
    if (name == "cluster")
      return {{"port", runtime->cluster_port()}, {"workers", runtime->workers()}};
    if (name == "work") return work(arguments);
    if (name == "rerun") return run_trial(rerun, arguments);
    if (name == "load") return run_trial(load_test, arguments);
    if (name == "stop_trial") return trial(arguments).request_stop();
    if (name == "map") return run_job(*runtime, mailbox, arguments, closing.get_token());
    if (name == "leave_turns") {
      runtime->leave_turns();
      return nullptr;
    }
    if (name == "open_turns" && arguments.is_null()) return runtime->open_turns();
    if (name == "wait_for_curator")
      return runtime->wait_for_curator(to_duration(arguments), closing.get_token());
    if (name == "sessions" && arguments.is_null()) return runtime->sessions();

    const auto id = data_reader.as<std::string>(arguments.at(0), "an id");
    if (name == "sessions") return runtime->sessions(id);
    if (name == "open_turns") return runtime->open_turns(id);
    if (name == "session") return runtime->session(id);
    if (name == "export_memory") return runtime->export_memory(id);
    if (name == "memory") return runtime->memory(id);
    if (name == "remember")
      return runtime->remember(id, data_reader.as<Statement>(arguments.at(1)));
    if (name == "forget")
      return runtime->forget(id, data_reader.as<std::string>(arguments.at(1), "key"));
    if (name == "forget_user") {
      runtime->forget_user(id);
    } else if (name == "import_session") {
      runtime->import_session(id, data_reader.as<std::string>(arguments.at(1), "user"),
                              data_reader.as<std::vector<Message>>(arguments.at(2), "earlier"));
    } else if (name == "end_session") {
      runtime->end_session(id);
    } else {
      throw Exception(ErrorCode::internal, "there is no command " + name);
    }
    return nullptr;
  }

  bool is_inherited() const { return getpid() != process; }

  const pid_t process = getpid();
  Mailbox mailbox;
  std::stop_source closing;
  std::mutex turns_mutex;
  std::map<std::int64_t, Turn> turns;
  std::map<std::int64_t, std::stop_source> trials;
  std::set<std::int64_t> only_found;  ///< Closing leaves these to whoever runs them.
  std::shared_mutex runtime_mutex;    ///< Shared by commands, and held alone to close.
  LoadedAgent agent;
  std::optional<Runtime> runtime;
};

Bridge::Bridge() : state_(std::make_unique<State>()) {}

void Bridge::open(const std::string& definition, const Model* model, const Model* executor_model) {
  const std::unique_lock lock(state_->runtime_mutex);
  state_->agent = read_agent(parsed(definition), model, executor_model, state_->mailbox,
                             state_->closing.get_token());
  state_->runtime.emplace(state_->agent.application, state_->agent.options);
}

Bridge::~Bridge() {
  close();
  // Destroying it would join threads that only the parent has.
  if (state_->is_inherited()) std::ignore = state_.release();
}

std::string Bridge::command(const std::string& name, const std::string& arguments) {
  if (state_->is_inherited()) {
    throw Exception(ErrorCode::bad_input,
                    "the agent was made before this process forked; make it in each child");
  }
  const std::shared_lock lock(state_->runtime_mutex);
  if (state_->closing.stop_requested() || !state_->runtime)
    throw Exception(ErrorCode::bad_input, "the agent is closed");
  return dump_json(state_->command(name, parsed(arguments)));
}

bool Bridge::cancel(std::int64_t turn) {
  if (state_->is_inherited()) return false;
  std::unique_lock lock(state_->turns_mutex);
  const auto found = state_->turns.find(turn);
  if (found == state_->turns.end()) return false;
  const Turn handle = found->second;
  lock.unlock();
  handle.cancel();
  return true;
}

std::string Bridge::receive() {
  return state_->mailbox.receive();
}

void Bridge::reply(std::int64_t call, const std::string& result) {
  Json json = parsed(result);  // If this throws, the call is still there to be failed.
  if (const auto reply = state_->mailbox.take(call)) reply->send(std::move(json));
}

void Bridge::fail(std::int64_t call, const std::string& error_json) {
  const Json json = parsed(error_json);
  Error error{ErrorCode::tool_failed, text_member(json, "message")};
  boost::describe::enum_from_string(text_member(json, "code").c_str(), error.code);
  if (const auto reply = state_->mailbox.take(call)) reply->fail(std::move(error));
}

void Bridge::stream(std::int64_t call, const std::string& text) {
  if (const auto found = state_->mailbox.find(call); found && found->offers.stream)
    found->offers.stream(text);
}

void Bridge::close() {
  if (state_->is_inherited()) return;
  {
    const std::scoped_lock lock(state_->turns_mutex);
    for (const auto& [id, turn] : state_->turns) {
      if (!state_->only_found.contains(id)) turn.cancel();
    }
  }
  state_->closing.request_stop();
  const std::unique_lock lock(state_->runtime_mutex);
  state_->runtime.reset();
  state_->agent = {};  // Its servers end with the last copy of their tools.
  state_->mailbox.close();
}

}  // namespace tine::python
