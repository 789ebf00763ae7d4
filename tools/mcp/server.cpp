#include "tools/mcp/server.hpp"

#include <algorithm>
#include <csignal>

#include <fmt/format.h>

#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "tools/mcp/connection.hpp"
#include "tools/mcp/content.hpp"

namespace tine::mcp {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int max_pages = 1000;
constexpr std::size_t max_tools = 4096;
constexpr int max_rounds = 16;  // Of a call that the server asks us to make again.
constexpr std::size_t max_idle_sessions = 64;

/// While it lives, new threads start with signals blocked. Those are then left to the program's
/// own threads, and a write to a dead process raises no SIGPIPE.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigdelset(&signals, fault);
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

struct Call {
  Request request;
  ToolReply reply;
  std::optional<Setup> turns_setup;
  std::stop_token stop;
  std::optional<std::chrono::milliseconds> timeout;

  Connection* connection = nullptr;
  Connection::Ticket ticket = 0;
  int rounds = 0;
  std::unique_ptr<Pending> timer;
  std::unique_ptr<std::stop_callback<net::Task>> on_stop;
};

/// A runtime keeps a call's time itself, and sets `stop`. Outside one, nobody else does.
std::optional<std::chrono::milliseconds> own_timeout(const ToolContext& context, double usual_s) {
  if (context.deadline == Clock::time_point::max()) return to_duration(usual_s);
  if (context.stop.stop_possible()) return std::nullopt;
  return std::chrono::ceil<std::chrono::milliseconds>(context.deadline - Clock::now());
}

}  // namespace

class Server::Impl {
 public:
  explicit Impl(Setup setup)
      : setup_(std::move(setup)),
        endpoint_(setup_.is_process() ? nullptr : Endpoint::open(loop_, setup_)),
        shared_(loop_, setup_, endpoint_.get()) {}

  const Setup& setup() const { return setup_; }
  void post(net::Task task) { loop_.post(std::move(task)); }

  void run() {
    for (;;) {
      try {
        return loop_.run();
      } catch (...) {
        // Such as a lack of descriptors. The calls that it touched run into their time limits.
        setup_.log(LogLevel::warning,
                   to_error(std::current_exception(), ErrorCode::internal).message);
      }
    }
  }

  std::future<Json> future_list() { return listed_.get_future(); }

  void list_page(const Json& cursor) {
    Request request{"tools/list"};
    if (!cursor.is_null()) request.params["cursor"] = cursor;
    const Connection::Ticket ticket =
        shared_.call(std::move(request), std::bind_front(&Impl::on_page, this));
    const double time_s = setup_.options().start_timeout_s;
    list_timer_ = loop_.after(to_duration(time_s), [this, ticket, time_s] {
      shared_.abandon(ticket);
      fail_listing(setup_.error(
          ErrorCode::timed_out,
          fmt::format("did not list its tools within {} s (start_timeout_s)", time_s)));
    });
  }

  void begin(const std::shared_ptr<Call>& call) {
    const std::int64_t id = ++last_call_;
    calls_[id] = call;
    call->connection = call->turns_setup ? &session_for(*call->turns_setup) : &shared_;
    if (call->stop.stop_requested()) return give_up(id, ErrorCode::cancelled);
    send(id);
    call->on_stop = std::make_unique<std::stop_callback<net::Task>>(
        call->stop, [this, id] { post([this, id] { give_up(id, ErrorCode::cancelled); }); });
    if (call->timeout)
      call->timer = loop_.after(*call->timeout, [this, id] { give_up(id, ErrorCode::timed_out); });
  }

  void shut_down() {
    is_shutting_down_ = true;
    list_timer_.reset();
    for (const auto& [id, call] : std::exchange(calls_, {}))
      call->reply.fail(setup_.error(ErrorCode::cancelled, "was shut down"));
    while (!sessions_.empty()) retire(sessions_.begin());
    ++closing_;
    shared_.close([this] { on_closed(); });
  }

 private:
  struct Session {
    std::unique_ptr<Connection> connection;
    std::int64_t last_call = 0;
  };
  using Sessions = std::map<std::map<std::string, std::string>, Session>;

  void on_page(const Reply& reply) {
    list_timer_.reset();
    if (reply.error) return fail_listing(*reply.error);
    const Json& page = member(reply.result, "tools");
    if (!page.is_array())
      return fail_listing(setup_.error(ErrorCode::bad_reply, "its reply holds no list of tools"));
    tools_.insert(tools_.end(), page.begin(), page.end());
    if (++pages_ > max_pages || tools_.size() > max_tools) {
      return fail_listing(
          setup_.error(ErrorCode::limit,
                       fmt::format("lists more than {} tools or {} pages", max_tools, max_pages)));
    }
    const std::string cursor = text_member(reply.result, "nextCursor");
    if (!cursor.empty()) return list_page(cursor);
    listed_.set_value(setup_.redacted(std::move(tools_)));
  }

  void fail_listing(const Error& error) {
    listed_.set_exception(std::make_exception_ptr(ServerException(error, setup_.options().name)));
  }

  Connection& session_for(const Setup& setup) {
    Session& session = sessions_[setup.options().headers];
    session.last_call = last_call_;
    if (session.connection) return *session.connection;
    session.connection = std::make_unique<Connection>(loop_, setup, endpoint_.get());
    while (sessions_.size() > max_idle_sessions) {
      const auto oldest = std::ranges::min_element(sessions_, {}, [](const auto& entry) {
        return std::pair(!entry.second.connection->is_idle(), entry.second.last_call);
      });
      if (&oldest->second == &session || !oldest->second.connection->is_idle()) break;
      retire(oldest);
    }
    return *session.connection;
  }

  void retire(Sessions::iterator session) {
    Connection* connection = session->second.connection.get();
    retired_[connection] = std::move(session->second.connection);
    sessions_.erase(session);
    ++closing_;
    connection->close([this, connection] {
      retired_.erase(connection);
      on_closed();
    });
  }

  void on_closed() {
    if (--closing_ == 0 && is_shutting_down_) loop_.stop();
  }

  void send(std::int64_t id) {
    Call& call = *calls_.at(id);
    call.ticket = call.connection->call(call.request, std::bind_front(&Impl::on_reply, this, id));
  }

  void on_reply(std::int64_t id, Reply reply) {
    const std::shared_ptr<Call> call = calls_.at(id);
    if (text_member(reply.result, "resultType") == "input_required") {
      const Json& state = member(reply.result, "requestState");
      if (member(reply.result, "inputRequests").empty() && state.is_string() &&
          ++call->rounds < max_rounds) {
        call->request.params["requestState"] = state;
        return send(id);
      }
      reply.error = setup_.error(ErrorCode::tool_failed, "asks for input that cannot be given");
    }
    calls_.erase(id);
    if (reply.error) return call->reply.fail(*reply.error);
    const Json result = call->connection->setup().redacted(std::move(reply.result));
    if (member(result, "isError") == true)
      return call->reply.fail({ErrorCode::tool_failed, error_text(result)});
    call->reply.send(result_for_model(result));
  }

  void give_up(std::int64_t id, ErrorCode code) {
    const auto node = calls_.extract(id);
    if (!node) return;
    const Call& call = *node.mapped();
    call.connection->abandon(call.ticket);
    std::string cause =
        code == ErrorCode::timed_out ? "no result in time" : "the call was cancelled";
    if (!call.request.repeatable) cause += "; it may or may not have taken effect";
    call.reply.fail(setup_.error(code, cause));
  }

  net::Loop loop_;
  const Setup setup_;
  std::unique_ptr<Endpoint> endpoint_;
  Connection shared_;
  Sessions sessions_;  ///< By their headers, for calls that carry a turn's credentials.
  std::map<Connection*, std::unique_ptr<Connection>> retired_;
  int closing_ = 0;
  bool is_shutting_down_ = false;

  std::promise<Json> listed_;
  Json tools_ = Json::array();
  int pages_ = 0;
  std::unique_ptr<Pending> list_timer_;

  std::map<std::int64_t, std::shared_ptr<Call>> calls_;
  std::int64_t last_call_ = 0;
};

Server::Server(Setup setup) : impl_(std::make_shared<Impl>(std::move(setup))) {
  const BlockedSignals blocked;
  thread_ = std::thread([impl = impl_] { impl->run(); });
}

Server::~Server() {
  impl_->post([impl = impl_.get()] { impl->shut_down(); });
  // The callback of a reply may hold the last copy of a tool.
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

const Setup& Server::setup() const {
  return impl_->setup();
}

std::future<Json> Server::list_tools() {
  std::future<Json> list = impl_->future_list();
  impl_->post([impl = impl_.get()] { impl->list_page(nullptr); });
  return list;
}

void Server::call_tool(Request request, const ToolContext& context, ToolReply reply) {
  const auto call = std::make_shared<Call>(
      Call{.request = std::move(request),
           .reply = std::move(reply),
           .stop = context.stop,
           .timeout = own_timeout(context, setup().options().call_timeout_s)});
  try {
    if (!setup().options().turn_headers.empty())
      call->turns_setup = setup().for_turn(context.credentials);
  } catch (const Exception& cause) {
    return call->reply.fail(cause.error());
  }
  impl_->post([impl = impl_.get(), call] { impl->begin(call); });
}

}  // namespace tine::mcp
