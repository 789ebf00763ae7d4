#include "server/server.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "memory/sql_rows.hpp"
#include "protocols/limits.hpp"
#include "server/guard.hpp"
#include "server/listener.hpp"
#include "server/pages.hpp"
#include "server/probe.hpp"
#include "server/routes.hpp"

namespace tine::server {
namespace {

constexpr int most_backlog = 100'000;

/// Each kind has threads of its own, so that a slow one holds up no other.
enum class Work { none, reads, writes, reads_a_trace };

struct Route {
  std::string_view method;
  std::string_view path;  ///< A * stands for one segment.
  Handler handler;        ///< Null for the server's own.
  Work work = Work::reads;
  bool starts_turn = false;
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/v1/models", list_models, Work::none},
    {"GET", "/v1/models/*", show_model, Work::none},
    {"POST", "/v1/chat/completions", complete_chat, Work::reads, true},
    {"POST", "/v1/agui", run_agui, Work::writes},
    {"GET", "/v1/agent", show_agent},
    {"GET", "/v1/chats", list_chats},
    {"GET", "/v1/chats/before/*", list_chats},
    {"POST", "/v1/requests/*/cancel", cancel_request, Work::writes},
    {"GET", "/v1/sessions", list_sessions},
    {"POST", "/v1/sessions", name_session, Work::none},
    {"GET", "/v1/sessions/*", show_session, Work::reads_a_trace},
    {"DELETE", "/v1/sessions/*", end_session, Work::writes},
    {"POST", "/v1/sessions/*/turns", start_turn, Work::reads, true},
    {"POST", "/v1/sessions/*/answer", answer_question, Work::reads, true},
    {"POST", "/v1/sessions/*/approvals", decide_calls, Work::writes},
    {"POST", "/v1/sessions/*/cancel", cancel_turn, Work::writes},
    {"GET", "/v1/sessions/*/trace", download_trace},
    {"GET", "/v1/sessions/*/timeline", show_timeline, Work::reads_a_trace},
    {"GET", "/v1/runs", list_runs, Work::reads_a_trace},
    {"GET", "/v1/runs/*", show_run, Work::reads_a_trace},
    {"GET", "/v1/turns", list_turns, Work::reads_a_trace},
    {"GET", "/v1/turns/*", show_turn, Work::reads_a_trace},
    {"GET", "/v1/turns/*/events", stream_turn, Work::reads_a_trace},
    {"GET", "/v1/memory", show_memory},
    {"DELETE", "/v1/memory/*", forget_entry, Work::writes},
    {"DELETE", "/v1/memory/*/*", forget_part, Work::writes},
    {"DELETE", "/v1/memory", forget_memory, Work::writes},
    {"GET", "/v1/user", show_user},
    {"DELETE", "/v1/user", forget_user, Work::writes},
    {"GET", "/metrics", nullptr},
});

bool asks_if_ready(const Request& request) {
  return request.path.size() == 1 && request.path[0] == "readyz";
}

/// What keeps a turn from being stored, or "". `folder` holds the traces, unless it is empty.
std::string trouble_with(Store& database, const std::filesystem::path& folder) {
  database.write_for("\n", [](Transaction&) {});
  if (folder.empty()) return "";
  const std::filesystem::path file = folder / "ready.tmp";
  const bool has_room = (std::ofstream(file) << std::string(4096, '\n') << std::flush).good();
  std::error_code ignored;
  std::filesystem::remove(file, ignored);
  return has_room ? "" : "the data folder cannot be written";
}

std::string curator_backlog(Store& database) {
  std::int64_t count = 0;
  database.read([&](Transaction& rows) {
    count = memory::sql_of(rows)->number(
        "SELECT count(*) FROM (SELECT 1 FROM sessions WHERE due_ms <= ? LIMIT ?) AS due",
        {1000 * (std::time(nullptr) + 1), most_backlog});
  });
  return std::to_string(count);
}

bool matches(std::string_view pattern, const std::vector<std::string>& path) {
  for (const std::string& segment : path) {
    if (pattern.empty() || segment.empty()) return false;
    const std::string_view wanted = pattern.substr(1, pattern.find('/', 1) - 1);
    if (wanted != "*" && wanted != segment) return false;
    pattern.remove_prefix(wanted.size() + 1);
  }
  return pattern.empty();
}

const Route& route_of(const Request& request) {
  bool has_path = false;
  for (const Route& route : routes) {
    if (!matches(route.path, request.path)) continue;
    if (route.method == request.method) return route;
    has_path = true;
  }
  if (has_path)
    throw Refusal(405, "bad_input", "this route takes another method; see /openapi.json");
  throw Refusal(404, "not_found", "there is no such route; see /openapi.json");
}

ServeLimits valid_limits(const Settings& settings, const RuntimeOptions& options) {
  const ServeLimits& limits = settings.limits;
  require_between("--port", settings.port, 0, 65535);
  require_between("serve.turns", limits.turns, 1, 1'000'000);
  require_between("serve.connections", limits.connections, 1, 10'000'000);
  require_between("serve.body_bytes", limits.body_bytes, 1, 1 << 30);
  require_seconds("serve.header_timeout_s", limits.header_timeout_s);
  require_seconds("serve.write_timeout_s", limits.write_timeout_s);
  require_between("serve.drain_s", limits.drain_s, 0, 86'400);
  require_between("serve.buffer_bytes", limits.buffer_bytes, 1, std::numeric_limits<int>::max());
  require_between("serve.event_bytes", limits.event_bytes, 0, std::numeric_limits<int>::max());
  require_between("serve.timeline_bytes", limits.timeline_bytes, 0,
                  std::numeric_limits<int>::max());
  if (limits.requests_per_minute != 0)
    require_between("serve.requests_per_minute", limits.requests_per_minute, 0.01, 1e9);
  if (limits.turns > options.limits.turns_in_flight)
    throw Exception(ErrorCode::bad_setting,
                    "serve.turns is above limits.turns_in_flight; raise both");
  return limits;
}

}  // namespace

class Server::Impl {
 public:
  Impl(Application application, const RuntimeOptions& options, const Settings& settings)
      : limits_(valid_limits(settings, options)),

        guard_(settings),
        // Before any turn is resumed, so that a port that is taken costs none of them.
        listener_(settings,
                  {std::bind_front(&Impl::screen, this), std::bind_front(&Impl::handle, this),
                   std::bind_front(&Impl::finish, this)}),
        turns_(std::move(application), options, limits_, metrics_, settings.presenter),
        readiness_([this, folder = options.store.empty() ? options.data_dir : ""] {
          return trouble_with(*turns_.storage().database, folder);
        }),
        backlog_([this] { return curator_backlog(*turns_.storage().database); }) {
    listener_.start();
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { listener_.stop(); }

  std::string url() const { return listener_.url(); }
  int cluster_port() { return turns_.runtime().cluster_port(); }

  bool drain() {
    const bool is_empty = turns_.drain(to_duration(limits_.drain_s));
    listener_.flush(std::chrono::seconds(2));
    return is_empty;
  }

 private:
  /// All that can be answered at once.
  std::optional<Response> screen(Request& request) try {
    const std::string name = request.path.size() == 1 ? request.path[0] : "";
    // A prober knows neither our name nor a token, and learns nothing here.
    if (name == "readyz" && turns_.is_draining())
      throw Refusal(503, "overloaded", "the server is shutting down");
    if (asks_if_ready(request)) return std::nullopt;
    if (name == "healthz") return json_response({{"status", "ok"}});
    guard_.check_source(request);
    if (request.method == "OPTIONS") {
      return Response{.status = 204,
                      .headers = {{"Access-Control-Allow-Methods", "GET, POST, DELETE"},
                                  {"Access-Control-Allow-Headers", "*, Authorization"}}};
    }
    if ((request.method == "GET" || request.method == "HEAD") && request.path.size() <= 1) {
      if (auto page = page_named(name, turns_.presenter().cards)) return page;
    }
    guard_.admit(request);
    // With a key it may be a repeat, which needs no room.
    if (route_of(request).starts_turn && request.header("idempotency-key").empty())
      turns_.check_room();
    return std::nullopt;
  } catch (const Refusal& refusal) {
    return refusal.response();
  }

  void handle(Request request, const std::function<void(Response)>& respond) {
    if (asks_if_ready(request)) {
      return readiness_.ask([respond](const Probe::Answer& answer) {
        const std::string trouble = answer.value_or("the database is locked, or does not answer");
        respond(trouble.empty() ? json_response({{"status", "ok"}})
                                : Refusal(503, "storage", trouble).response());
      });
    }
    if (route_of(request).handler == nullptr)
      return backlog_.ask(
          [this, respond](const Probe::Answer& count) { respond(report_metrics(count)); });
    const Work work = route_of(request).work;
    if (work == Work::none) return respond(run(request));
    const std::string user = request.user;
    request.read_later = [this, user](net::Task task) { reads_.post(user, std::move(task)); };
    net::FairPool& pool = work == Work::reads    ? reads_
                          : work == Work::writes ? writes_
                                                 : trace_reads_;
    const auto most_waiting = 2 * static_cast<std::size_t>(std::max(limits_.turns, 128));
    if (!pool.post(
            user, [this, request = std::move(request), respond] { respond(run(request)); },
            most_waiting))
      respond(Refusal(429, "overloaded", "too many requests are waiting", 1).response());
  }

  Response run(const Request& request) try {
    const Route& route = route_of(request);
    if (route.work == Work::reads_a_trace && request.hang_up.stop_requested())
      throw Refusal(400, "cancelled", "the client has closed its side of the connection");
    return route.handler(turns_, request);
  } catch (...) {
    return turns_.response_to(std::current_exception());
  }

  Response report_metrics(const Probe::Answer& count) {
    const double backlog = count ? std::stod(*count) : std::nan("");
    return {200, "text/plain; version=0.0.4",
            metrics_.text(turns_.running(), backlog, turns_.runtime().workers())};
  }

  void finish(const Request& request, Response& response) {
    metrics_.note_response(response.status);
    net::Headers& headers = response.headers;
    add_safety_headers(response);
    if (const std::string origin = request.header("origin"); guard_.allows_origin(origin)) {
      headers.emplace_back("Access-Control-Allow-Origin", origin);
      headers.emplace_back("Access-Control-Expose-Headers", "Retry-After, X-Should-Retry");
    }
  }

  const ServeLimits limits_;

  Guard guard_;
  Metrics metrics_;
  HttpListener listener_;
  Turns turns_;
  Probe readiness_;
  Probe backlog_;
  net::FairPool reads_{6, 3};
  net::FairPool writes_{6, 2};
  net::FairPool trace_reads_{3, 1};
};

Server::Server(Application application, const RuntimeOptions& options, const Settings& settings)
    : impl_(std::make_unique<Impl>(std::move(application), options, settings)) {}

Server::~Server() = default;

std::string Server::url() const {
  return impl_->url();
}

int Server::cluster_port() const {
  return impl_->cluster_port();
}

bool Server::drain() {
  return impl_->drain();
}

}  // namespace tine::server
