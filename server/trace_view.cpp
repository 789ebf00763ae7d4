#include "server/trace_view.hpp"

#include "protocols/errors.hpp"
#include "protocols/limits.hpp"
#include "server/pages.hpp"
#include "server/viewer.hpp"

namespace tine::server {
namespace {

Settings on_loopback(int port) {
  require_between("--port", port, 0, 65535);
  Settings settings{.port = port};
  // The viewer of a large trace is one large response.
  settings.limits.buffer_bytes = std::numeric_limits<int>::max();
  return settings;
}

}  // namespace

TraceView::TraceView(std::unique_ptr<TraceSource> traces, int port)
    : TraceView(std::move(traces), on_loopback(port)) {}

TraceView::TraceView(std::unique_ptr<TraceSource> traces, const Settings& settings)
    : traces_(std::move(traces)),
      guard_(settings),
      listener_(
          settings,
          {[this](Request& request) { return screen(request); },
           [this](const Request& request, const std::function<void(Response)>& respond) {
             readers_.post("", [this, request, respond] { respond(answer(request)); });
           },
           [](const Request& /*request*/, Response& response) { add_safety_headers(response); }}) {
  listener_.start();
}

TraceView::~TraceView() {
  listener_.stop();
}

std::string TraceView::url() const {
  return listener_.url() + "/viewer";
}

std::optional<Response> TraceView::screen(const Request& request) const try {
  guard_.check_source(request);
  const std::vector<std::string>& path = request.path;
  if (request.method != "GET" && request.method != "HEAD")
    throw Refusal(405, "bad_input", "tine trace view only reads");
  if (path.size() <= 1) {
    if (auto page = page_named(path.empty() || path[0].empty() ? "viewer" : path[0])) return page;
  }
  if (path.size() < 2 || path.size() > 3 || path[0] != "v1" || path[1] != "runs")
    throw Refusal(404, "not_found", "tine trace view serves only /viewer and /v1/runs");
  return std::nullopt;
} catch (const Refusal& refusal) {
  return refusal.response();
}

Response TraceView::answer(const Request& request) try {
  if (request.path.size() == 2) return json_response(index_.list(traces_->list(), request));
  if (const auto trace = traces_->find(request.path[2])) return run_response(*trace, request);
  throw Refusal(404, "not_found", "there is no such trace");
} catch (const Refusal& refusal) {
  return refusal.response();
} catch (...) {
  return Refusal(to_error(std::current_exception(), ErrorCode::internal)).response();
}

}  // namespace tine::server
