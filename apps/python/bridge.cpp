#include "apps/python/bridge.hpp"

#include <mutex>
#include <set>
#include <shared_mutex>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "apps/python/map.hpp"
#include "apps/python/shapes.hpp"
#include "llm/profile.hpp"
#include "net/proxy.hpp"
#include "protocols/errors.hpp"
#include "protocols/provider.hpp"
#include "protocols/text.hpp"

namespace tine::python {
namespace {

Json parsed(const std::string& text) {
  if (auto json = parse_json(text)) return std::move(*json);
  throw Exception(ErrorCode::bad_input,
                  fmt::format("a value nests deeper than {} levels or holds too large a number",
                              max_json_depth));
}

Json describe_call(const std::string& name, const Json& arguments, const ToolContext& context) {
  return {{"name", name}, {"arguments", arguments}, {"context", shape(context)}};
}

Tool python_tool(const Json& definition, Mailbox& mailbox) {
  Tool tool = read_as<Tool>(definition, text_member(definition, "name"));
  tool.run_async = [&mailbox, name = tool.name](const Json& arguments, const ToolContext& context,
                                                const ToolReply& reply) {
    mailbox.ask("tool", describe_call(name, arguments, context), context.stop, reply, {},
                context.fork_async);
  };
  return tool;
}

Approver python_approver(Mailbox& mailbox) {
  return [&mailbox](const std::string& tool, const Json& arguments, const ToolContext& context,
                    const std::function<void(bool)>& decide) {
    mailbox.ask("approve", describe_call(tool, arguments, context), context.stop,
                ToolReply(
                    [decide](const Json& yes) {
                      if (!yes.is_null()) decide(yes == true);
                    },
                    [decide](const Error&) { decide(false); }));
  };
}

MergeStep python_step(const std::string& name, Mailbox& mailbox, const std::stop_token& closing) {
  auto run = [name, &mailbox, closing](const TurnView& turn) {
    return mailbox.ask_and_wait("step", {{"name", name}, {"turn", shape(turn)}}, closing);
  };
  return {.name = name, .run = std::move(run)};
}

Judge python_judge(const std::string& name, Mailbox& mailbox, const std::stop_token& closing) {
  return [name, &mailbox, closing](const Json& demand, const Json& result) {
    return mailbox
        .ask_and_wait("judge", {{"name", name}, {"demand", demand}, {"result", result}}, closing)
        .get<double>();
  };
}

void send_reply(const Json& json, const ModelReply& reply) {
  Message message{.content = text_member(json, "content")};
  for (const Json& call : member(json, "calls")) {
    message.calls.push_back(
        {text_member(call, "id"), text_member(call, "name"), text_member(call, "arguments")});
  }
  std::optional<Usage> usage;
  if (const Json& counts = member(json, "usage"); counts.is_object()) {
    const auto count = [&](std::string_view name) {
      const Json& number = member(counts, name);
      return number.is_number_unsigned() ? number.get<std::int64_t>() : 0;
    };
    usage = {.input_tokens = count("input_tokens"),
             .cached_tokens = count("cached_tokens"),
             .output_tokens = count("output_tokens")};
    if (const Json& cost = member(counts, "cost"); cost.is_number())
      usage->cost = cost.get<double>();
  }
  reply.send(std::move(message), usage);
}

std::shared_ptr<const Provider> python_provider(Mailbox& mailbox, const std::string& kind) {
  auto call = [&mailbox, kind](const ModelRequest& request, const ModelReply& reply) {
    Json content = *request.prefix;
    Json& messages = content["messages"] = Json::array();
    for (const Message* message : request.history.messages()) messages.push_back(shape(*message));
    content["files"] = request.files;
    mailbox.ask(kind, content, request.stop,
                ToolReply([reply](const Json& json) { send_reply(json, reply); },
                          [reply](Error error) { reply.fail(std::move(error)); }),
                [reply](std::string text) { reply.stream(std::move(text)); });
  };
  return custom_provider(std::move(call), "python");
}

/// Asks a Python thread through a socket, so that no thread of the runtime takes the GIL.
std::function<std::string()> key_source_at(int given) {
  const std::shared_ptr<int> socket(new int(fcntl(given, F_DUPFD_CLOEXEC, 0)),
                                    [](const int* number) {
                                      close(*number);
                                      delete number;
                                    });
  const timeval patience{.tv_sec = 60};
  setsockopt(*socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return [socket] {
    std::string reply(std::size_t{64} * 1024, '\0');
    // An answer that came too late for the last question.
    while (recv(*socket, reply.data(), reply.size(), MSG_DONTWAIT) > 0) continue;
    const bool has_asked = send(*socket, "?", 1, MSG_NOSIGNAL) == 1;
    reply.resize(
        std::max<ssize_t>(has_asked ? recv(*socket, reply.data(), reply.size(), 0) : 0, 0));
    if (reply.starts_with('+')) return reply.substr(1);
    throw Exception(ErrorCode::unauthorized,
                    reply.empty() ? "api_key gave no answer" : reply.substr(1));
  };
}

}  // namespace

Model Model::http(const std::string& options_json, int key_socket) {
  auto options = read_as<ProviderOptions>(parsed(options_json));
  if (key_socket >= 0) options.key_source = key_source_at(key_socket);
  llm::take_keys_from_environment(options);
  llm::require_keys(options, "pass api_key, or set " + llm::profile_for(options).key_variable);
  return {http_provider(std::move(options))};
}

bool Model::has_prices() const {
  return provider->has_prices();
}

Model Model::shop_rules() {
  return {shop::rules_provider()};
}

std::string replay(const std::string& file) {
  return dump_json(shape(replay_trace(std::filesystem::path(file))));
}

struct Bridge::State {
  void open(const Json& definition, const Model* model, const Model* executor_model) {
    RuntimeOptions options{.log = [this](LogLevel level, std::string_view line) {
      mailbox.post(level == LogLevel::info ? "info" : "warning", 0, line);
    }};
    Application application;
    if (definition.contains("shop")) {
      auto shop = read_as<shop::Options>(definition["shop"]);
      shop.log = options.log;
      application = shop::application(shop);
      options.limits = shop::limits();
    }
    read(definition.at("application"), application, "");
    read(definition.at("options"), options, "");
    for (const Json& tool : definition.at("tools"))
      application.tools.push_back(python_tool(tool, mailbox));
    for (const Json& name : definition.at("merge_steps"))
      application.merge_steps.push_back(python_step(name, mailbox, closing.get_token()));
    if (definition.at("approves") == true) options.approve = python_approver(mailbox);
    options.provider = model != nullptr ? model->provider : python_provider(mailbox, "model");
    if (definition.at("has_executor_model") == true)
      options.executor_provider = executor_model != nullptr
                                      ? executor_model->provider
                                      : python_provider(mailbox, "executor_model");
    for (const std::string name : definition.at("judges"))
      application.judges[name] = python_judge(name, mailbox, closing.get_token());
    runtime.emplace(std::move(application), std::move(options));
  }

  std::optional<Turn> turn_for(const std::string& way, const Json& arguments,
                               const Listener& listener) {
    auto request = read_as<TurnRequest>(arguments.at("request"));
    if (way == "start") return runtime->start(std::move(request), listener);
    if (way == "submit") return runtime->submit(std::move(request), listener);
    if (way == "resume") return runtime->resume(request.session, listener, request.credentials);
    if (way == "decide") {
      const Json& json = arguments.at("decision");
      const Decision decision{read_as<std::string>(json.at("call"), "call"), json.at("approved"),
                              Value(json.at("arguments")),
                              read_as<std::string>(json.at("reason"), "reason")};
      return runtime->decide(request.session, {decision}, listener, request.credentials);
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
      listener = [this, id](const Progress& event) { mailbox.post("event", id, shape(event)); };
    const std::optional<Turn> turn = turn_for(arguments.at("way"), arguments, listener);
    if (!turn) return nullptr;
    std::unique_lock lock(turns_mutex);
    turns.emplace(id, *turn);
    if (arguments.at("way") == "find") only_found.insert(id);
    lock.unlock();
    turn->then([this, id, turn = *turn](const TurnResult& result) {
      turn.when_begun([&](const std::optional<Error>& refusal) {
        if (refusal) mailbox.post("refused", id, shape(refusal));
      });
      mailbox.post("end", id, shape(result));
      const std::scoped_lock relock(turns_mutex);
      turns.erase(id);
      only_found.erase(id);
    });
    return turn->id();
  }

  /// The forks come as a message with Python's number.
  Json fork(const Json& arguments) {
    const auto call = mailbox.find(arguments.at("call"));
    if (!call) throw Exception(ErrorCode::cancelled, "the tool's call has ended");
    if (!call->fork) throw Exception(ErrorCode::refused, "only a tool with forks=True can fork");
    call->fork(read_as<ForkRequest>(arguments.at("fork")),
               [this, id = arguments.at("number").get<std::int64_t>()](
                   const std::vector<Fork>& forks, const std::optional<Error>& error) {
                 mailbox.post("forked", id, {{"forks", shape(forks)}, {"error", shape(error)}});
               });
    return nullptr;
  }

  Json command(const std::string& name, const Json& arguments) {
    if (name == "launch") return launch(arguments);
    if (name == "fork") return fork(arguments);
    if (name == "map") return run_job(*runtime, mailbox, arguments, closing.get_token());
    if (name == "leave_turns") {
      runtime->leave_turns();
      return nullptr;
    }
    if (name == "open_turns" && arguments.is_null()) return runtime->open_turns();
    if (name == "wait_for_curator")
      return runtime->wait_for_curator(to_duration(arguments), closing.get_token());
    if (name == "sessions" && arguments.is_null()) return runtime->sessions();

    const auto id = read_as<std::string>(arguments.at(0), "an id");
    if (name == "sessions") return runtime->sessions(id);
    if (name == "open_turns") return runtime->open_turns(id);
    if (name == "memory") return runtime->memory(id);
    if (name == "remember") return runtime->remember(id, read_as<Statement>(arguments.at(1)));
    if (name == "forget") return runtime->forget(id, read_as<std::string>(arguments.at(1), "key"));
    if (name == "forget_user") {
      runtime->forget_user(id);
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
  std::set<std::int64_t> only_found;  ///< Closing leaves these to whoever runs them.
  std::shared_mutex runtime_mutex;    ///< Shared by commands, and held alone to close.
  std::optional<Runtime> runtime;
};

Bridge::Bridge(const std::string& definition, const Model* model, const Model* executor_model)
    : state_(std::make_unique<State>()) {
  state_->open(parsed(definition), model, executor_model);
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
  if (state_->closing.stop_requested())
    throw Exception(ErrorCode::bad_input, "the agent is closed");
  return dump_json(state_->command(name, parsed(arguments)));
}

void Bridge::cancel(std::int64_t turn) {
  if (state_->is_inherited()) return;
  std::unique_lock lock(state_->turns_mutex);
  const auto found = state_->turns.find(turn);
  if (found == state_->turns.end()) return;
  const Turn handle = found->second;
  lock.unlock();
  handle.cancel();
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
  if (const auto found = state_->mailbox.find(call); found && found->stream) found->stream(text);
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
  state_->mailbox.close();
}

}  // namespace tine::python
