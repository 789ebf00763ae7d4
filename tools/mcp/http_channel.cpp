#include "tools/mcp/http_channel.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "net/sse.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::mcp {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_one_way_exchanges = 1024;
constexpr auto farewell_timeout = 1000ms;
constexpr std::chrono::hours unlimited{7 * 24};  // Each request has a time limit of its own.

Reply refusal(int status, const std::string& body) {
  const Json message = parse_json(to_utf8(body)).value_or(nullptr);
  Reply reply;
  if (member(message, "error").is_object()) reply = failed_reply(member(message, "error"));
  std::string text = fmt::format("answered HTTP {}", status);
  if (status / 100 == 3) text += ", a redirect: give the final url (a last / counts)";
  if (reply.error) text += ": " + reply.error->message;
  ErrorCode code = status == 429 ? ErrorCode::rate_limited : ErrorCode::tool_failed;
  if (status == 401 || status == 403) code = ErrorCode::unauthorized;
  reply.error = Error{code, text};
  // Many servers say 400 of a session that they do not know, before they look at the request.
  if ((status == 400 || status == 404) && !member(message, "id").is_number())
    reply.turned_away = true;
  return reply;
}

class HttpChannel final : public Channel {
 public:
  HttpChannel(net::Loop& loop, const Setup& setup, Endpoint& endpoint)
      : Channel(loop, setup), loop_(loop), endpoint_(endpoint) {}

  void close(net::Task on_closed) override {
    on_closed_ = std::move(on_closed);
    requests_.clear();
    listening_.reset();
    if (!session_.empty()) start_one_way("DELETE", "", {});
    farewell_timer_ = loop_.after(farewell_timeout, [this] {
      one_way_.clear();
      finish_closing();
    });
    finish_closing();
  }

 private:
  /// One HTTP request. The messages in its event stream are received as they come.
  struct Exchange final : net::HttpReceiver {
    explicit Exchange(HttpChannel& owner) : channel(owner) {}

    void on_head(net::HttpHead head) override {
      status = head.status;
      is_stream =
          status == 200 &&
          lower_case(std::string(head.header("content-type"))).starts_with("text/event-stream");
      const std::string_view id = head.header("mcp-session-id");
      const auto is_visible = [](char c) { return c > ' ' && c < 0x7f; };
      if (opens_session && status == 200 && std::ranges::all_of(id, is_visible))
        channel.session_ = id;
    }

    bool on_body(std::string_view bytes) override {
      if (is_stream) {
        events.feed(bytes, [this](const std::string& data) { channel.receive(data); });
      } else {
        body += bytes;
      }
      return request == 0 || channel.awaits(request);
    }

    void on_end(std::optional<Error> error) override {
      if (!error) events.finish([this](const std::string& data) { channel.receive(data); });
      std::exchange(on_done, {})(std::move(error));
    }

    HttpChannel& channel;
    Id request = 0;
    bool opens_session = false;
    bool in_session = false;
    std::function<void(std::optional<Error>)> on_done;  ///< It destroys the exchange.
    int status = 0;
    bool is_stream = false;
    net::SseParser events;
    std::string body;
    std::unique_ptr<Pending> pending;
    std::unique_ptr<Pending> timer;
  };

  net::Headers headers_for(std::string_view method) const {
    net::Headers headers(setup().options().headers.begin(), setup().options().headers.end());
    headers.emplace_back("Accept", "application/json, text/event-stream");
    headers.emplace_back("Content-Type", "application/json");
    const auto is_agent = [](const auto& header) {
      return lower_case(header.first) == "user-agent";
    };
    if (std::ranges::none_of(headers, is_agent)) headers.emplace_back("User-Agent", "tine");
    const std::string_view version = version_for(method);
    if (!version.empty()) headers.emplace_back("MCP-Protocol-Version", version);
    if (!session_.empty()) headers.emplace_back("Mcp-Session-Id", session_);
    return headers;
  }

  std::unique_ptr<Exchange> start(net::HttpClient& client, std::string_view verb,
                                  const net::Headers& headers, std::string body) {
    auto exchange = std::make_unique<Exchange>(*this);
    exchange->in_session = !session_.empty();
    exchange->pending = client.send(std::make_shared<const net::HttpRequest>(net::HttpRequest{
                                        client.make_head(endpoint_.target, headers, verb),
                                        std::make_shared<const std::string>(), std::move(body)}),
                                    *exchange);
    return exchange;
  }

  void send_request(Id id, const Json& message, const Request& request) override {
    if (request.method == discover_method || request.method == initialize_method) {
      session_.clear();
      listening_.reset();
      may_listen_ = true;
    }
    if (request.method == "tools/call") listen();
    net::Headers headers = headers_for(request.method);
    if (version_for(request.method) == current_version) {
      headers.emplace_back("Mcp-Method", request.method);
      headers.insert(headers.end(), request.headers.begin(), request.headers.end());
    }
    Exchange& exchange =
        *(requests_[id] = start(request.repeatable ? endpoint_.pooled : endpoint_.unpooled, "POST",
                                headers, dump_json(message)));
    exchange.request = id;
    exchange.opens_session = request.method == initialize_method;
    exchange.on_done = [this, id](std::optional<Error> error) {
      conclude(*requests_.extract(id).mapped(), std::move(error));
    };
  }

  void conclude(Exchange& exchange, std::optional<Error> error) {
    if (error) return settle(exchange.request, {.error = std::move(error)});
    if (exchange.status / 100 != 2) {
      Reply reply = refusal(exchange.status, exchange.body);
      if (exchange.status == 404 && exchange.in_session) reply.turned_away = true;
      return settle(exchange.request, std::move(reply));
    }
    receive(std::move(exchange.body));
    settle(exchange.request,
           {.error = Error{ErrorCode::bad_reply, "its reply ended without an answer"}});
  }

  void drop(Id id) override { requests_.erase(id); }

  void send_one_way(const Json& message, net::Task on_sent) override {
    if (on_sent || one_way_.size() < max_one_way_exchanges)
      start_one_way("POST", dump_json(message), std::move(on_sent));
  }

  /// Nothing depends on its answer: if the server is in trouble, the next request says so.
  void start_one_way(std::string_view verb, std::string body, net::Task on_sent) {
    const Id key = ++last_one_way_;
    Exchange& exchange =
        *(one_way_[key] = start(endpoint_.pooled, verb, headers_for(""), std::move(body)));
    const auto done = [this, key, on_sent = std::move(on_sent)] {
      if (on_sent) later(on_sent);
      one_way_.erase(key);
      finish_closing();
    };
    exchange.on_done = [done](const std::optional<Error>&) { done(); };
    exchange.timer = loop_.after(to_duration(setup().options().probe_timeout_s), done);
  }

  /// In an earlier revision's session, a server may send its pings on a stream apart from any call.
  void listen() {
    if (session_.empty() || listening_ || !may_listen_) return;
    listening_ = start(endpoint_.pooled, "GET", headers_for(""), "");
    listening_->on_done = [this](const std::optional<Error>& error) {
      may_listen_ = error || listening_->is_stream;
      listening_.reset();
    };
  }

  void finish_closing() {
    if (on_closed_ && one_way_.empty()) later(std::exchange(on_closed_, {}));
  }

  net::Loop& loop_;
  Endpoint& endpoint_;
  std::string session_;
  std::map<Id, std::unique_ptr<Exchange>> requests_;
  std::map<Id, std::unique_ptr<Exchange>> one_way_;
  Id last_one_way_ = 0;
  std::unique_ptr<Exchange> listening_;
  bool may_listen_ = true;
  net::Task on_closed_;
  std::unique_ptr<Pending> farewell_timer_;
};

}  // namespace

std::unique_ptr<Endpoint> Endpoint::open(net::Loop& loop, const Setup& setup) {
  const McpServer& options = setup.options();
  try {
    const net::Url url = net::Url::parse(options.url);
    // `Url` drops a last slash, but to many servers /mcp and /mcp/ differ.
    const bool ends_in_slash =
        url.path.empty() || options.url.substr(0, options.url.find_first_of("?#")).ends_with('/');
    const net::HttpOptions pooled{.idle_timeout = unlimited,
                                  .total_timeout = unlimited,
                                  .max_body_bytes = static_cast<std::size_t>(options.message_bytes),
                                  .ca_file = options.ca_file,
                                  .proxy = net::proxy_for(url)};
    net::HttpOptions unpooled = pooled;
    unpooled.pool_expiry = 0ms;
    return std::make_unique<Endpoint>(Endpoint{url.path + (ends_in_slash ? "/" : "") + url.query,
                                               {loop, url, pooled},
                                               {loop, url, unpooled}});
  } catch (const Exception& cause) {
    const std::string text =
        replace_all(replace_all(cause.what(), "base URL", "url"), "/v1", "/mcp");
    throw ServerException(setup.error(ErrorCode::bad_setting, text), options.name, "url");
  }
}

std::unique_ptr<Channel> open_http(net::Loop& loop, const Setup& setup, Endpoint& endpoint) {
  return std::make_unique<HttpChannel>(loop, setup, endpoint);
}

}  // namespace tine::mcp
