#include "net/connection.hpp"

#include <boost/asio/ssl/error.hpp>
#include <boost/container/small_vector.hpp>
#include <openssl/err.h>
#include <openssl/x509v3.h>

namespace tine::net {
namespace {

std::string joined(std::span<const std::string_view> parts, std::size_t skipped) {
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  std::string text;
  text.reserve(size - skipped);
  for (const std::string_view part : parts) {
    const std::size_t start = std::min(skipped, part.size());
    text += part.substr(start);
    skipped -= start;
  }
  return text;
}

}  // namespace

const BIO_METHOD* Connection::transport() {
  static constexpr auto owner = [](BIO* bio) {
    BIO_clear_retry_flags(bio);
    return static_cast<Connection*>(BIO_get_data(bio));
  };
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "tine");
    BIO_meth_set_write_ex(made,
                          [](BIO* bio, const char* bytes, std::size_t size, std::size_t* sent) {
                            *sent = owner(bio)->send(std::array{asio::const_buffer(bytes, size)});
                            if (owner(bio)->socket_code_ == asio::error::would_block)
                              BIO_set_retry_write(bio);
                            return *sent > 0 ? 1 : 0;
                          });
    BIO_meth_set_read_ex(made, [](BIO* bio, char* room, std::size_t size, std::size_t* received) {
      *received = owner(bio)->receive({room, size});
      if (owner(bio)->socket_code_ == asio::error::would_block) BIO_set_retry_read(bio);
      return *received > 0 ? 1 : 0;
    });
    BIO_meth_set_ctrl(
        made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return made;
  }();
  return method;
}

bool Connection::begin_tls(SSL_CTX* context, const std::string& host) {
  tls_.reset(SSL_new(context));
  BIO* bio = tls_ ? BIO_new(transport()) : nullptr;
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, this);
  SSL* ssl = tls_.get();
  SSL_set_bio(ssl, bio, bio);
  SSL_set_mode(ssl, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                        SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_set_read_ahead(ssl, 1);
  error_code is_name;
  std::ignore = asio::ip::make_address(host, is_name);
  if (!is_name) return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) == 1;
  return SSL_set_tlsext_host_name(ssl, host.c_str()) == 1 && SSL_set1_host(ssl, host.c_str()) == 1;
}

template <class Operation>
error_code Connection::over_tls(Operation operation) {
  ERR_clear_error();
  socket_code_ = {};
  if (operation(tls_.get()) == 1) return {};
  const int failure = SSL_get_error(tls_.get(), 0);
  if (failure == SSL_ERROR_ZERO_RETURN) return asio::error::eof;
  // Only TLS's own farewell shows that nothing was cut off.
  if (socket_code_ == asio::error::eof) return asio::ssl::error::stream_truncated;
  if (socket_code_ && failure != SSL_ERROR_SSL) return socket_code_;
  if (const auto cause = ERR_get_error(); cause != 0)
    return {static_cast<int>(cause), asio::error::get_ssl_category()};
  return asio::ssl::error::unexpected_result;
}

void Connection::shake_hands(error_code& code) {
  code = over_tls(SSL_connect);
}

std::string_view Connection::distrust() const {
  const long verdict = SSL_get_verify_result(tls_.get());
  return verdict == X509_V_OK ? "" : X509_verify_cert_error_string(verdict);
}

std::size_t Connection::send(std::span<const asio::const_buffer> parts) {
  awaited_ = Socket::wait_write;
  return socket.write_some(parts, socket_code_);
}

std::size_t Connection::receive(std::span<char> room) {
  awaited_ = Socket::wait_read;
  return socket.read_some(asio::buffer(room.data(), room.size()), socket_code_);
}

void Connection::write(std::span<const std::string_view> parts, error_code& code) {
  boost::container::small_vector<asio::const_buffer, 4> buffers;
  for (const std::string_view part : parts) buffers.emplace_back(part.data(), part.size());
  // TLS takes them in one piece, which fills the fewest records.
  outgoing_ = joined(parts, tls_ ? 0 : send({buffers.data(), buffers.size()}));
  sent_ = 0;
  flush(code);
}

void Connection::flush(error_code& code) {
  for (code = {}; !code && sent_ < outgoing_.size();) {
    const std::string_view rest = std::string_view(outgoing_).substr(sent_);
    std::size_t sent = 0;
    if (tls_) {
      code = over_tls([&](SSL* ssl) { return SSL_write_ex(ssl, rest.data(), rest.size(), &sent); });
    } else {
      sent = send(std::array{asio::const_buffer(rest.data(), rest.size())});
      code = socket_code_;
    }
    sent_ += sent;
  }
  if (!code) std::string().swap(outgoing_);
}

std::size_t Connection::read(std::span<char> room, error_code& code) {
  std::size_t size = 0;
  if (!tls_) {
    size = receive(room);
    code = socket_code_;
    return size;
  }
  do {
    std::size_t got = 0;
    code =
        over_tls([&](SSL* ssl) { return SSL_read_ex(ssl, &room[size], room.size() - size, &got); });
    size += got;
  } while (!code && size < room.size() && has_more());
  return size;
}

void Connection::doze(bool dozes) {
  constexpr int bytes_worth_waking = 32 * 1024;
  if (std::exchange(is_dozing_, dozes) == dozes) return;
  error_code ignored;
  std::ignore =
      socket.set_option(Socket::receive_low_watermark(dozes ? bytes_worth_waking : 1), ignored);
}

}  // namespace tine::net
