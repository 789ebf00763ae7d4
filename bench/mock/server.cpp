#include "bench/mock/server.hpp"

#include <atomic>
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

#include "bench/mock/service.hpp"

namespace tine::bench {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::use_awaitable;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using Fault = MockReply::Fault;
using Parser = http::request_parser<http::string_body>;

constexpr std::size_t max_body_bytes = std::size_t{64} << 20;
constexpr std::size_t read_bytes = std::size_t{64} << 10;

}  // namespace

class MockServer::Impl {
 public:
  explicit Impl(MockOptions options) : options_(std::move(options)), service_(options_) {
    try {
      acceptor_ = tcp::acceptor(context_, {asio::ip::address_v4::loopback(), options_.port});
    } catch (const boost::system::system_error& cause) {
      throw Exception(ErrorCode::bad_setting, fmt::format("cannot listen on port {}: {}",
                                                          options_.port, cause.code().message()));
    }
    options_.port = acceptor_.local_endpoint().port();
    asio::co_spawn(context_, accept(), asio::detached);
    thread_ = std::jthread([this] { context_.run(); });
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { context_.stop(); }

  std::uint16_t port() const { return options_.port; }
  std::size_t accepted() const { return accepted_; }
  MockStats stats() const { return service_.model().stats(); }

 private:
  asio::awaitable<void> accept() {
    for (;;) {
      boost::system::error_code code;
      tcp::socket socket =
          co_await acceptor_.async_accept(asio::redirect_error(use_awaitable, code));
      if (code) {
        co_await pause_until(Clock::now() +
                             std::chrono::milliseconds(10));  // Out of descriptors, most likely.
        continue;
      }
      ++accepted_;
      asio::co_spawn(context_, serve(std::move(socket)), asio::detached);
    }
  }

  /// Ends with an exception when the client hangs up.
  asio::awaitable<void> serve(tcp::socket socket) {
    socket.set_option(tcp::no_delay(true));
    boost::beast::flat_buffer unread;
    for (bool open = true; open;) {
      Parser parser;
      co_await read_request(socket, unread, parser);
      const Clock::time_point arrival = Clock::now();
      const MockResponse response = respond(parser.release());
      co_await send(socket, response, arrival);
      if (response.fault == Fault::stall) {
        boost::system::error_code hung_up;
        co_await socket.async_read_some(unread.prepare(1),
                                        asio::redirect_error(use_awaitable, hung_up));
        if (options_.on_hang_up) options_.on_hang_up();
      }
      open = response.fault == Fault::none && parser.keep_alive();
    }
  }

  static asio::awaitable<void> read_request(tcp::socket& socket, boost::beast::flat_buffer& unread,
                                            Parser& parser) {
    parser.body_limit(max_body_bytes);
    parser.eager(true);
    for (bool starved = unread.size() == 0; !parser.is_done();) {
      if (starved)
        unread.commit(co_await socket.async_read_some(unread.prepare(read_bytes), use_awaitable));
      boost::system::error_code code;
      unread.consume(parser.put(unread.data(), code));
      if (code && code != http::error::need_more) throw boost::system::system_error(code);
      starved = code || unread.size() == 0;
    }
  }

  MockResponse respond(http::request<http::string_body> message) {
    if (message.method() != http::verb::post) return service_.get(message.target());
    return service_.post(
        message.target(), std::move(message.body()),
        std::string(message[http::field::authorization]) + std::string(message["x-api-key"]));
  }

  /// The books are kept before each write, since the client may act on it at once.
  asio::awaitable<void> send(tcp::socket& socket, const MockResponse& response,
                             Clock::time_point arrival) {
    boost::system::error_code gone;
    for (const auto& piece : response.pieces) {
      if (!gone && piece.at.count() > 0) co_await pause_until(arrival + piece.at);
      if (response.job && &piece == &response.pieces.front())
        service_.model().first_token(*response.job);
      if (response.job && &piece == &response.pieces.back()) service_.model().end(*response.job);
      if (!gone)
        co_await asio::async_write(socket, asio::buffer(piece.bytes),
                                   asio::redirect_error(use_awaitable, gone));
    }
  }

  asio::awaitable<void> pause_until(Clock::time_point time) {
    asio::steady_timer timer(context_, time);
    co_await timer.async_wait(use_awaitable);
  }

  MockOptions options_;
  MockService service_;
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};

  std::atomic<std::size_t> accepted_ = 0;
  std::jthread thread_;
};

MockServer::MockServer(MockOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}

MockServer::~MockServer() = default;

std::string MockServer::base_url() const {
  return fmt::format("http://127.0.0.1:{}/v1", impl_->port());
}

MockStats MockServer::stats() const {
  return impl_->stats();
}

std::size_t MockServer::connections_accepted() const {
  return impl_->accepted();
}

}  // namespace tine::bench
