#pragma once

#include <deque>
#include <utility>

#include <boost/asio/ssl/context.hpp>
#include <unistd.h>

#include "net/connection.hpp"
#include "net/http_client.hpp"
#include "net/proxy.hpp"

namespace tine::net {

/// The idle connections to one origin, and what is needed to make more.
class ConnectionPool {
 public:
  ConnectionPool(Loop& loop, Url origin, HttpOptions options)
      : loop_(loop), origin_(std::move(origin)), options_(std::move(options)) {
    if (origin_.secure) load_certificates();
  }

  Executor executor() const { return loop_.context().get_executor(); }
  const Url& origin() const { return origin_; }
  const HttpOptions& options() const { return options_; }
  SSL_CTX* tls() { return tls_->native_handle(); }

  /// Every read is parsed and delivered before the next, so all connections share these.
  std::span<char> read_room() { return read_room_; }
  std::string& body_room() { return body_room_; }

  /// The one used last, which the server is least likely to have closed. Null if there is none.
  std::unique_ptr<Connection> take() {
    if (idle_.empty()) return nullptr;
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  void give_back(std::unique_ptr<Connection> connection) {
    connection->idle_since = Clock::now();
    connection->doze(false);
    idle_.push_back(std::move(connection));
    if (!expiry_) close_expired();
  }

  /// All that are due share one timer, and so one wake-up.
  void at_next_read(Task wake) {
    if (dozers_.empty()) {
      read_timer_ = loop_.after(options_.read_period, [this] {
        for (const Task& task : std::exchange(dozers_, {})) task();
      });
    }
    dozers_.push_back(std::move(wake));
  }

 private:
  void load_certificates() {
    tls_.emplace(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(tls_->native_handle(), TLS1_2_VERSION);
    tls_->set_verify_mode(asio::ssl::verify_peer);
    try {
      if (options_.ca_file.empty()) return trust_the_system();
      tls_->load_verify_file(options_.ca_file);
    } catch (const boost::system::system_error&) {
      throw Exception(ErrorCode::bad_setting, "cannot read certificates from " + options_.ca_file);
    }
  }

  /// A wheel carries its OpenSSL to systems that keep their certificates in another place.
  void trust_the_system() {
    tls_->set_default_verify_paths();
    if (::access(X509_get_default_cert_dir(), F_OK) == 0 ||
        !environment_variable(X509_get_default_cert_file_env()).empty() ||
        !environment_variable(X509_get_default_cert_dir_env()).empty())
      return;
    for (const char* bundle :
         {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
      if (::access(bundle, R_OK) == 0) return tls_->load_verify_file(bundle);
    }
  }

  void close_expired() {
    const auto cutoff = Clock::now() - options_.pool_expiry;
    while (!idle_.empty() && idle_.front()->idle_since <= cutoff) idle_.pop_front();
    if (idle_.empty()) return expiry_.reset();
    const auto next =
        std::chrono::ceil<std::chrono::milliseconds>(idle_.front()->idle_since - cutoff);
    expiry_ = loop_.after(next, [this] { close_expired(); });
  }

  Loop& loop_;
  Url origin_;
  HttpOptions options_;
  std::optional<asio::ssl::context> tls_;
  std::deque<std::unique_ptr<Connection>> idle_;
  std::unique_ptr<Pending> expiry_;
  std::vector<char> read_room_ = std::vector<char>(std::size_t{16} * 1024);
  std::string body_room_;
  std::vector<Task> dozers_;
  std::unique_ptr<Pending> read_timer_;
};

}  // namespace tine::net
