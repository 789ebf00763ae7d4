#include "net/http_client.hpp"

#include <array>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/error.hpp>
#include <fmt/format.h>

#include "net/connection_pool.hpp"
#include "net/response_parser.hpp"
#include "protocols/errors.hpp"
#include "protocols/text.hpp"

namespace tine::net {
namespace {

using Step = asio::awaitable<void, Executor>;
using namespace std::chrono_literals;

constexpr std::size_t max_tunnel_reply_bytes = 8192;

/// How long to wait for the end of a body that nobody needs, to keep its connection.
constexpr auto drain_timeout = 1000ms;

/// One request and its response. What it waits for owns it; the caller can only close it.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(std::shared_ptr<ConnectionPool> pool, std::shared_ptr<const HttpRequest> request,
           HttpReceiver& receiver)
      : pool_(std::move(pool)),
        request_(std::move(request)),
        receiver_(&receiver),
        timer_(pool_->executor()),
        total_deadline_(Clock::now() + pool_->options().total_timeout) {}

  void start() {
    connection_ = pool_->take();
    is_reused_ = connection_ != nullptr;
    if (!is_reused_) return open();
    try {
      send_request();
    } catch (...) {
      // The receiver hears nothing before `send` has returned.
      asio::post(pool_->executor(), [self = shared_from_this(), cause = std::current_exception()] {
        self->fail(to_error(cause, ErrorCode::internal));
      });
    }
  }

  void cancel() {
    if (std::exchange(receiver_, nullptr) != nullptr) close();
  }

 private:
  auto into_code() { return asio::redirect_error(asio::use_awaitable_t<Executor>(), code_); }
  const Url& origin() const { return pool_->origin(); }
  bool going() const { return !closed_ && !code_; }

  /// Runs a step that the loop has called. What it throws ends the exchange.
  void go_on(void (Exchange::*step)()) {
    try {
      if (!closed_) (this->*step)();
    } catch (...) {
      fail(to_error(std::current_exception(), ErrorCode::internal));
    }
  }

  void once_ready(Socket::wait_type way, void (Exchange::*step)()) {
    connection_->socket.async_wait(way, [self = shared_from_this(), step](error_code cancelled) {
      if (!cancelled) self->go_on(step);
    });
  }

  void open() {
    asio::co_spawn(pool_->executor(), connect(),
                   [self = shared_from_this()](const std::exception_ptr& cause) {
                     if (cause) self->fail(to_error(cause, ErrorCode::internal));
                     self->go_on(&Exchange::send_request);
                   });
  }

  Step connect() {
    if (closed_) co_return;
    connection_ = std::make_unique<Connection>(pool_->executor());
    allow(pool_->options().connect_timeout, "no connection");
    const std::optional<Proxy>& proxy = pool_->options().proxy;
    const std::string& host = proxy ? proxy->host : origin().host;
    const std::uint16_t port = proxy ? proxy->port : origin().port;
    error_code is_name;
    std::vector<asio::ip::tcp::endpoint> endpoints{{asio::ip::make_address(host, is_name), port}};
    if (is_name) {
      asio::ip::basic_resolver<asio::ip::tcp, Executor> resolver(pool_->executor());
      const std::string service = std::to_string(port);
      const auto found = co_await resolver.async_resolve(host, service, into_code());
      endpoints.assign(found.begin(), found.end());
    }
    // Asio's own loop over endpoints reports a socket that cannot be opened as cancelled.
    for (std::size_t at = 0; at < endpoints.size() && !closed_ && (at == 0 || code_); ++at) {
      std::ignore = connection_->socket.close(code_);
      co_await connection_->socket.async_connect(endpoints[at], into_code());
    }
    if (code_)
      fail(ErrorCode::unreachable,
           (proxy ? "cannot connect to the proxy: " : "cannot connect: ") + code_.message());
    if (!going()) co_return;
    connection_->socket.set_option(asio::ip::tcp::no_delay(true));
    if (origin().secure && proxy) co_await open_tunnel(*proxy);
    if (!going()) co_return;
    connection_->socket.non_blocking(true);
    if (origin().secure) co_await shake_hands();
  }

  Step open_tunnel(const Proxy& proxy) {
    const bool is_v6 = origin().host.find(':') != std::string::npos;
    std::string text = fmt::format("CONNECT {0}:{1} HTTP/1.1\r\nHost: {0}:{1}\r\n{2}\r\n",
                                   is_v6 ? '[' + origin().host + ']' : origin().host, origin().port,
                                   proxy.authorization);
    co_await asio::async_write(connection_->socket, asio::buffer(text), into_code());
    text.clear();
    if (going())
      co_await asio::async_read_until(connection_->socket,
                                      asio::dynamic_buffer(text, max_tunnel_reply_bytes),
                                      "\r\n\r\n", into_code());
    const std::string status = text.substr(std::min(text.find(' '), text.size()), 4);
    if (code_ || !status.starts_with(" 2"))
      fail(ErrorCode::unreachable,
           "the proxy refused the tunnel:" + (code_ ? ' ' + code_.message() : to_utf8(status)));
  }

  Step shake_hands() {
    if (!connection_->begin_tls(pool_->tls(), origin().host))
      co_return fail(ErrorCode::tls, "the host's name cannot be verified");
    while (going()) {
      connection_->shake_hands(code_);
      if (code_ != asio::error::would_block) break;
      co_await connection_->socket.async_wait(connection_->awaited(), into_code());
    }
    if (!code_) co_return;
    const std::string distrust(connection_->distrust());
    fail(ErrorCode::tls, "TLS failed: " + (distrust.empty() ? code_.message() : distrust));
  }

  void send_request() {
    parser_.emplace(pool_->body_room());
    allow(pool_->options().idle_timeout, "silent");
    const std::string made = request_->make_rest ? request_->make_rest() : "";
    const std::string& rest = request_->make_rest ? made : request_->body_rest;
    const std::string length =
        std::to_string(request_->body_start->size() + rest.size()) + "\r\n\r\n";
    const std::array<std::string_view, 4> parts{*request_->head, length, *request_->body_start,
                                                rest};
    connection_->write(parts, code_);
    follow_write();
  }

  void send_rest() {
    connection_->flush(code_);
    follow_write();
  }

  void follow_write() {
    if (!code_) return once_ready(Socket::wait_read, &Exchange::take_news);
    if (code_ == asio::error::would_block)
      return once_ready(connection_->awaited(), &Exchange::send_rest);
    asio::post(pool_->executor(),
               [self = shared_from_this()] { self->go_on(&Exchange::conclude); });
  }

  void take_news() {
    if (read_reply()) once_ready(connection_->awaited(), &Exchange::take_news);
  }

  /// Feeds the parser itself, since Beast's own reads hold back spaced chunks. False once the
  /// exchange is over.
  bool read_reply() {
    const std::span<char> room = pool_->read_room();
    std::size_t size = 0;
    bool is_drained = false;
    do {
      error_code code;
      size = connection_->read(room, code);
      is_drained = code == asio::error::would_block;
      parse({room.data(), size});
      if (!code_ && !is_drained && !parser_->is_done()) code_ = code;
      if (code_ == asio::error::eof && parser_->is_header_done()) parser_->put_eof(code_);
      if (size > 0) deliver();
    } while (going() && !parser_->is_done() && !is_drained && connection_->has_more());
    if (closed_) return false;
    if (code_ || parser_->is_done()) {
      conclude();
      return false;
    }
    // A stream that has paused, or that is far ahead, is read as soon as it can be.
    doze_if(size > 0 && size < room.size());
    return true;
  }

  /// A wake-up costs more than parsing ten chunks.
  void doze_if(bool is_trickling) {
    connection_->doze(is_trickling && receiver_ != nullptr &&
                      pool_->options().read_period.count() > 0 && receiver_->can_wait());
    if (!connection_->is_dozing() || std::exchange(has_next_read_, true)) return;
    pool_->at_next_read([weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->go_on(&Exchange::read_when_due);
    });
  }

  /// Its wait for the socket goes on meanwhile.
  void read_when_due() {
    has_next_read_ = false;
    if (connection_->is_dozing()) read_reply();
  }

  void parse(std::string_view bytes) {
    pool_->body_room().clear();
    if (!leftover_.empty()) bytes = leftover_.append(bytes);
    while (!code_ && !bytes.empty() && !parser_->is_done()) {
      bytes.remove_prefix(parser_->put(asio::buffer(bytes), code_));
      const bool interim = parser_->is_done() && parser_->head.status / 100 == 1;
      if (interim) parser_.emplace(pool_->body_room());
    }
    std::string(bytes).swap(leftover_);
    if (code_ == boost::beast::http::error::need_more) code_ = {};
  }

  void deliver() {
    if (receiver_ == nullptr) return;
    allow(pool_->options().idle_timeout, "silent");
    if (parser_->is_header_done() && !std::exchange(head_delivered_, true)) {
      receiver_->on_head(std::move(parser_->head));
    }
    const std::string_view body = pool_->body_room();
    body_bytes_ += body.size();
    if (const auto limit = pool_->options().max_body_bytes; body_bytes_ + leftover_.size() > limit)
      return fail(ErrorCode::limit, fmt::format("the reply is longer than {} bytes", limit));
    const bool wants_more = body.empty() || receiver_ == nullptr || receiver_->on_body(body);
    if (wants_more || parser_->is_done()) return;
    allow(drain_timeout, "draining");
    end(std::nullopt);
  }

  void conclude() {
    // The server closed the pooled connection before it saw this request: send it once more.
    if (code_ && !parser_->got_some() && std::exchange(is_reused_, false)) {
      code_ = {};
      return open();
    }
    if (code_) return fail(ErrorCode::bad_reply, "the reply broke off: " + code_.message());
    if (parser_->keep_alive() && leftover_.empty() && !connection_->has_more()) {
      std::ignore = connection_->socket.cancel(code_);
      pool_->give_back(std::move(connection_));
    }
    close();
    end(std::nullopt);
  }

  /// Moving the deadline back, as every read does, leaves the timer alone until it fires.
  void allow(std::chrono::milliseconds time, std::string_view otherwise) {
    allowance_ = {time, otherwise};
    deadline_ = std::min(Clock::now() + time, total_deadline_);
    if (!std::exchange(watching_, true) || deadline_ < timer_.expiry()) watch();
  }

  void watch() {
    timer_.expires_at(deadline_);
    timer_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (!cancelled && !self->closed_) self->check_deadline();
    });
  }

  void check_deadline() {
    // What lies unread is no silence.
    if (connection_ && connection_->is_dozing() && deadline_ < total_deadline_) {
      connection_->doze(false);
      allow(allowance_.first, allowance_.second);
    }
    if (Clock::now() < deadline_) return watch();
    if (deadline_ == total_deadline_) allowance_ = {pool_->options().total_timeout, "unfinished"};
    const double seconds = std::chrono::duration<double>(allowance_.first).count();
    fail(ErrorCode::timed_out, fmt::format("{} for {} s", allowance_.second, seconds));
  }

  void fail(ErrorCode code, std::string_view cause) {
    fail({code, fmt::format("{}: {}", origin().authority, cause)});
  }

  void fail(Error error) {
    close();
    end(std::move(error));
  }

  void end(std::optional<Error> error) {
    if (auto* receiver = std::exchange(receiver_, nullptr)) receiver->on_end(std::move(error));
  }

  void close() {
    closed_ = true;
    timer_.cancel();
    error_code ignored;
    if (connection_) std::ignore = connection_->socket.close(ignored);
  }

  std::shared_ptr<ConnectionPool> pool_;
  std::shared_ptr<const HttpRequest> request_;
  HttpReceiver* receiver_;
  std::unique_ptr<Connection> connection_;
  std::optional<ResponseParser> parser_;
  error_code code_;
  std::string leftover_;  ///< Too little of a head or a chunk's size to parse.
  std::size_t body_bytes_ = 0;
  bool is_reused_ = false;
  bool has_next_read_ = false;
  bool head_delivered_ = false;
  bool closed_ = false;

  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer_;
  Clock::time_point total_deadline_;
  Clock::time_point deadline_;
  std::pair<std::chrono::milliseconds, std::string_view> allowance_;
  bool watching_ = false;
};

class PendingExchange final : public Pending {
 public:
  explicit PendingExchange(const std::shared_ptr<Exchange>& exchange) : exchange_(exchange) {}

  ~PendingExchange() override {
    if (const auto exchange = exchange_.lock()) exchange->cancel();
  }

 private:
  std::weak_ptr<Exchange> exchange_;
};

}  // namespace

std::string_view HttpHead::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

HttpClient::HttpClient(Loop& loop, Url origin, HttpOptions options)
    : pool_(std::make_shared<ConnectionPool>(loop, std::move(origin), std::move(options))) {}

std::shared_ptr<const std::string> HttpClient::make_head(std::string_view target,
                                                         const Headers& headers,
                                                         std::string_view method) const {
  const Url& origin = pool_->origin();
  // A proxy reads a plain request itself; one over TLS passes through its tunnel.
  const Proxy* proxy =
      pool_->options().proxy && !origin.secure ? &*pool_->options().proxy : nullptr;
  std::string head = fmt::format("{} {}{} HTTP/1.1\r\nHost: {}\r\n{}", method,
                                 proxy != nullptr ? "http://" + origin.authority : "", target,
                                 origin.authority, proxy != nullptr ? proxy->authorization : "");
  for (const auto& [name, value] : headers) {
    if (std::ranges::any_of(value, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
      throw Exception(ErrorCode::bad_setting,
                      fmt::format("the {} header's value holds a control character", name));
    }
    head += fmt::format("{}: {}\r\n", name, value);
  }
  return std::make_shared<const std::string>(head + "Content-Length: ");
}

std::unique_ptr<Pending> HttpClient::send(std::shared_ptr<const HttpRequest> request,
                                          HttpReceiver& receiver) {
  const auto exchange = std::make_shared<Exchange>(pool_, std::move(request), receiver);
  exchange->start();
  return std::make_unique<PendingExchange>(exchange);
}

}  // namespace tine::net
