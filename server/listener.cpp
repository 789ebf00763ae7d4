#include "server/listener.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/format.h>
#include <sys/resource.h>

#include "net/url.hpp"
#include "protocols/limits.hpp"
#include "server/byte_budget.hpp"

namespace tine::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using Parser = http::request_parser<http::string_body>;
using Step = asio::awaitable<void>;

constexpr std::uint32_t max_header_bytes = 16 * 1024;
constexpr std::size_t read_bytes = 4096;
/// Longer than the minute after which most proxies drop an idle connection themselves.
constexpr auto idle_timeout = 75s;
constexpr auto heartbeat = 15s;

/// Beyond the limit, this many connections are read before they are refused. Others are not.
constexpr int spare_connections = 32;

/// Half of the process's files are left to traces, databases and models.
ServeLimits within_file_limit(ServeLimits limits) {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) == 0 &&
      files.rlim_cur / 2 < static_cast<rlim_t>(limits.connections))
    limits.connections = std::max(static_cast<int>(files.rlim_cur / 2) - spare_connections, 1);
  return limits;
}

void turn_away(tcp::socket& socket) {
  constexpr std::string_view refusal =
      "HTTP/1.1 429 Too Many Requests\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: "
      "close\r\n\r\n";
  error_code ignored;
  std::array<char, 4096> request{};
  std::ignore = socket.non_blocking(true, ignored);
  // Closing with bytes unread would reset the connection.
  socket.read_some(asio::buffer(request), ignored);
  socket.write_some(asio::buffer(refusal), ignored);
}

/// What the connections share. It outlives them.
struct Shared {
  void count_responses(int change) {
    const std::scoped_lock lock(mutex);
    responses += change;
    if (responses == 0) quiet.notify_all();
  }

  ServeLimits limits;
  Handlers handlers;
  ByteBudget budget{static_cast<std::size_t>(limits.buffer_bytes)};
  net::Inbox::Sender post;
  int connections = 0;
  std::mutex mutex;
  std::condition_variable quiet;
  int responses = 0;
};

Refusal out_of_buffers() {
  return {429, "overloaded", "too many bytes are on their way (serve.buffer_bytes)", 1};
}

Request head_of(const Parser& parser) {
  const auto& message = parser.get();
  auto path = net::path_of_target(message.target());
  if (!path) throw Refusal(400, "bad_input", "the path is not valid");
  Request request{std::string(message.method_string())};
  request.path = std::move(*path);
  request.query = net::query_of_target(message.target());
  for (const auto& field : message) {
    std::string name(field.name_string());
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    std::string& value = request.headers[name];
    value.append(value.empty() ? "" : ", ") += std::string_view(field.value());
  }
  return request;
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Shared& shared) : socket_(std::move(socket)), shared_(shared) {
    ++shared_.connections;
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { --shared_.connections; }

  Step run() {
    std::ignore = socket_.set_option(tcp::no_delay(true), code_);
    for (auto patience = to_duration(shared_.limits.header_timeout_s); keeps_alive_ && !code_;
         patience = idle_timeout) {
      allow(patience);
      if (unread_.size() == 0) co_await socket_.async_wait(tcp::socket::wait_read, into_code());
      if (!code_) co_await serve_request();
    }
    // Closing with bytes unread would reset the connection, and with it the response.
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, code_);
    for (allow(1s); !code_ && !is_late_; unread_.clear())
      co_await socket_.async_read_some(unread_.prepare(read_bytes), into_code());
  }

 private:
  asio::redirect_error_t<asio::use_awaitable_t<>> into_code() {
    return asio::redirect_error(asio::use_awaitable, code_);
  }

  /// Ends whatever is being read or written then.
  void allow(std::chrono::milliseconds time) {
    is_late_ = false;
    deadline_.expires_after(time);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      const auto self = weak.lock();
      if (cancelled || !self || self->deadline_.expiry() > std::chrono::steady_clock::now()) return;
      self->is_late_ = true;
      std::ignore = self->socket_.cancel(cancelled);
    });
  }

  Step serve_request() {
    Request request;
    std::optional<Response> response;
    try {
      co_await read_request(request, response);
    } catch (const Refusal& refusal) {
      response = refusal.response();
    }
    if (code_) co_return;
    deadline_.cancel();
    shared_.count_responses(1);
    const std::shared_ptr<void> counted(nullptr,
                                        [&shared = shared_](void*) { shared.count_responses(-1); });
    user_ = request.user;
    if (!response) {
      request.hang_up = hang_up_.get_token();
      watch_for_hang_up();
      shared_.handlers.handle(request,
                              [post = shared_.post, weak = weak_from_this()](Response made) {
                                post([weak, made = std::move(made)] {
                                  const auto self = weak.lock();
                                  if (!self) return;
                                  self->handled_ = made;
                                  self->signal_.cancel();
                                });
                              });
      while (!handled_) co_await pause();
      response = std::exchange(handled_, std::nullopt);
    }
    std::string().swap(request.body);
    buffer_.reset();
    while (response->after_feed) {
      co_await follow(*response, false);
      if (code_) co_return;
      response = response->after_feed();
    }
    buffer_ = shared_.budget.take(user_, response->body.size());
    // Only what can be asked for again is refused.
    if (!buffer_ && (request.method == "GET" || !request.header("idempotency-key").empty()))
      response = out_of_buffers().response();
    shared_.handlers.finish(request, *response);
    co_await send(*response, request.method != "HEAD");
    buffer_.reset();
  }

  Step read_request(Request& request, std::optional<Response>& early) {
    keeps_alive_ = false;
    Parser parser;
    parser.header_limit(max_header_bytes);
    parser.body_limit(shared_.limits.body_bytes);
    co_await feed_parser(parser, &Parser::is_header_done);
    if (code_) co_return;
    if (shared_.connections > shared_.limits.connections)
      throw Refusal(429, "overloaded", "too many connections are open (serve.connections)", 1);
    request = head_of(parser);
    is_chunked_ = parser.get().version() >= 11;
    early = shared_.handlers.screen(request);
    if (early && !parser.is_done()) co_return;
    const std::size_t body_bytes = parser.content_length().value_or(shared_.limits.body_bytes);
    buffer_ = shared_.budget.take(request.user, parser.is_done() ? 0 : body_bytes);
    if (!buffer_) throw out_of_buffers();
    if (!parser.is_done() && request.header("expect") == "100-continue")
      co_await write("HTTP/1.1 100 Continue\r\n\r\n");
    co_await feed_parser(parser, &Parser::is_done);
    request.body = std::move(parser.get().body());
    keeps_alive_ = is_chunked_ && parser.keep_alive() && request.method != "HEAD";
    unread_.shrink_to_fit();
  }

  Step feed_parser(Parser& parser, bool (http::basic_parser<true>::*is_enough)() const) {
    allow(to_duration(shared_.limits.header_timeout_s));
    for (bool is_starved = unread_.size() == 0; !(parser.*is_enough)();) {
      if (is_starved && !is_late_)
        unread_.commit(co_await socket_.async_read_some(unread_.prepare(read_bytes), into_code()));
      if (is_late_) {
        code_ = {};
        throw Refusal(408, "timed_out", "the request came too slowly (serve.header_timeout_s)");
      }
      if (code_) co_return;
      error_code problem;
      unread_.consume(parser.put(unread_.data(), problem));
      if (problem == http::error::body_limit)
        throw Refusal(413, "limit", "the body is too long (serve.body_bytes)");
      if (problem == http::error::header_limit ||
          unread_.size() > 2 * std::size_t{max_header_bytes})
        throw Refusal(431, "limit", "the headers are too long");
      if (problem && problem != http::error::need_more)
        throw Refusal(400, "bad_input", "this is not valid HTTP: " + problem.message());
      is_starved = problem || unread_.size() == 0;
    }
  }

  Step send(Response& response, bool with_body) {
    std::string out =
        fmt::format("HTTP/1.1 {} {}\r\n", response.status,
                    std::string_view(http::obsolete_reason(http::int_to_status(response.status))));
    for (const auto& [name, value] : response.headers)
      out += fmt::format("{}: {}\r\n", name, value);
    if (!response.type.empty()) out += fmt::format("Content-Type: {}\r\n", response.type);
    if (!keeps_alive_) out += "Connection: close\r\n";
    if (response.feed && is_chunked_) out += "Transfer-Encoding: chunked\r\n";
    if (!response.feed && response.status != 204)
      out += fmt::format("Content-Length: {}\r\n", response.body.size());
    out += "\r\n";
    if (with_body) out += response.body;
    std::string().swap(response.body);
    co_await write(out);
    if (response.feed) co_await follow(response, true);
  }

  Step follow(const Response& response, bool sends) {
    Feed& feed = *response.feed;
    watch_for_hang_up();
    for (bool is_over = false; !is_over && !code_;) {
      std::string out;
      is_over = feed.read(out);
      if (out.empty() && !is_over) {
        has_news_ = false;
        feed.wait([post = shared_.post, weak = weak_from_this()] {
          post([weak] {
            const auto self = weak.lock();
            if (!self) return;
            self->has_news_ = true;
            self->signal_.cancel();
          });
        });
        if (!has_hung_up_) co_await pause();
        if (has_hung_up_) code_ = asio::error::eof;
        if (has_news_ || code_ || response.type != "text/event-stream") continue;
        out = ": waiting\n\n";
      }
      if (!sends) continue;
      if (is_chunked_ && !out.empty()) out = fmt::format("{:x}\r\n{}\r\n", out.size(), out);
      if (is_over && is_chunked_) out += "0\r\n\r\n";
      const ByteBudget::Share share = shared_.budget.take(user_, out.size());
      if (!share) throw out_of_buffers();
      co_await write(out);
    }
  }

  void watch_for_hang_up() {
    if (std::exchange(is_watching_, true)) return;
    socket_.async_wait(tcp::socket::wait_read, [weak = weak_from_this()](error_code cancelled) {
      const auto self = weak.lock();
      if (self) self->is_watching_ = false;
      if (cancelled || !self) return;
      char byte = 0;  // Of the client's next request, if there is one.
      const auto count = ::recv(self->socket_.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
      self->has_hung_up_ = count == 0 || (count < 0 && errno != EAGAIN);
      if (!self->has_hung_up_) return;
      self->hang_up_.request_stop();
      self->signal_.cancel();
    });
  }

  Step pause() {
    error_code woken;
    signal_.expires_after(heartbeat);
    co_await signal_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
  }

  /// Keep ?: out of its argument: GCC 12 destroys such a temporary twice in a co_await.
  Step write(std::string_view bytes) {
    while (!bytes.empty() && !code_) {
      allow(to_duration(shared_.limits.write_timeout_s));
      bytes.remove_prefix(co_await socket_.async_write_some(asio::buffer(bytes), into_code()));
    }
    deadline_.cancel();
  }

  tcp::socket socket_;
  Shared& shared_;
  asio::steady_timer deadline_{socket_.get_executor()};
  asio::steady_timer signal_{socket_.get_executor()};
  boost::beast::flat_buffer unread_;
  error_code code_;
  std::optional<Response> handled_;
  std::string user_;
  ByteBudget::Share buffer_;
  std::stop_source hang_up_;
  bool is_watching_ = false;
  bool keeps_alive_ = true;
  bool is_chunked_ = true;
  bool is_late_ = false;
  bool has_news_ = false;
  bool has_hung_up_ = false;
};

}  // namespace

class HttpListener::Impl {
 public:
  Impl(const Settings& settings, Handlers handlers)
      : shared_{within_file_limit(settings.limits), std::move(handlers)} {
    shared_.post = inbox_.sender();
    try {
      const auto address =
          asio::ip::make_address(settings.host == "localhost" ? "127.0.0.1" : settings.host);
      acceptor_ =
          tcp::acceptor(loop_.context(), {address, static_cast<std::uint16_t>(settings.port)});
    } catch (const boost::system::system_error& cause) {
      throw Exception(ErrorCode::bad_setting,
                      fmt::format("cannot listen on {}, port {}: {}", settings.host, settings.port,
                                  cause.code().message()));
    }
    endpoint_ = acceptor_.local_endpoint();
  }

  void start() {
    asio::co_spawn(loop_.context(), accept(), asio::detached);
    thread_ = std::jthread([this] { loop_.run(); });
  }

  void stop() {
    loop_.post([this] { loop_.stop(); });
    thread_ = {};
  }

  const tcp::endpoint& endpoint() const { return endpoint_; }

  void flush(std::chrono::milliseconds time) {
    std::unique_lock lock(shared_.mutex);
    shared_.quiet.wait_for(lock, time, [this] { return shared_.responses == 0; });
  }

 private:
  Step accept() {
    for (asio::steady_timer rest(loop_.context());;) {
      error_code code;
      tcp::socket socket =
          co_await acceptor_.async_accept(asio::redirect_error(asio::use_awaitable, code));
      if (code) {
        rest.expires_after(20ms);  // Out of descriptors, most likely.
        co_await rest.async_wait(asio::use_awaitable);
        continue;
      }
      if (shared_.connections >= shared_.limits.connections + spare_connections) {
        turn_away(socket);
        continue;
      }
      const auto connection = std::make_shared<Connection>(std::move(socket), shared_);
      asio::co_spawn(loop_.context(), connection->run(),
                     [connection](const std::exception_ptr&) {});
    }
  }

  Shared shared_;
  net::Loop loop_;
  net::Inbox inbox_{loop_};
  tcp::acceptor acceptor_{loop_.context()};
  tcp::endpoint endpoint_;
  std::jthread thread_;
};

HttpListener::HttpListener(const Settings& settings, Handlers handlers)
    : impl_(std::make_unique<Impl>(settings, std::move(handlers))) {}

HttpListener::~HttpListener() {
  stop();
}

void HttpListener::start() {
  impl_->start();
}

void HttpListener::stop() {
  impl_->stop();
}

std::string HttpListener::url() const {
  const asio::ip::address address = impl_->endpoint().address();
  const std::string host = address.is_v6() ? '[' + address.to_string() + ']' : address.to_string();
  return fmt::format("http://{}:{}", host, impl_->endpoint().port());
}

void HttpListener::flush(std::chrono::milliseconds time) const {
  impl_->flush(time);
}

}  // namespace tine::server
