#pragma once

// Private to net/, so that Asio's and OpenSSL's headers are compiled once.

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <openssl/ssl.h>

namespace tine::net {

namespace asio = boost::asio;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;

/// A socket, with TLS or without, that never blocks: a call that would sets `would_block`, and
/// `awaited` then says what to wait for. It holds no buffer meanwhile, where Asio's own TLS stream
/// holds four of 17 KB.
class Connection {
 public:
  explicit Connection(const Executor& executor) : socket(executor) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// False if no certificate could be checked against `host`.
  bool begin_tls(SSL_CTX* context, const std::string& host);
  void shake_hands(error_code& code);
  /// Why the peer's certificate was refused, or "".
  std::string_view distrust() const;

  /// It keeps what the socket does not take, for `flush`.
  void write(std::span<const std::string_view> parts, error_code& code);
  void flush(error_code& code);
  std::size_t read(std::span<char> room, error_code& code);
  /// Whether TLS has taken bytes from the socket that no read has returned.
  bool has_more() const { return tls_ && SSL_has_pending(tls_.get()) == 1; }
  Socket::wait_type awaited() const { return awaited_; }

  /// While it dozes, the kernel wakes nobody for a few bytes. A read still gets them.
  void doze(bool dozes);
  bool is_dozing() const { return is_dozing_; }

  Socket socket;
  Clock::time_point idle_since;

 private:
  /// Lets OpenSSL use the socket through Asio. Its own way can raise SIGPIPE.
  static const BIO_METHOD* transport();
  std::size_t send(std::span<const asio::const_buffer> parts);
  std::size_t receive(std::span<char> room);
  /// `operation` returns 1 if it succeeds.
  template <class Operation>
  error_code over_tls(Operation operation);

  std::unique_ptr<SSL, decltype(&SSL_free)> tls_{nullptr, SSL_free};
  std::string outgoing_;
  std::size_t sent_ = 0;    ///< Of `outgoing_`.
  error_code socket_code_;  ///< Of the last send or receive.
  Socket::wait_type awaited_ = Socket::wait_read;
  bool is_dozing_ = false;
};

}  // namespace tine::net
