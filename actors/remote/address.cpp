#include "actors/remote/address.hpp"

#include <charconv>
#include <memory>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "net/url.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine::remote {
namespace {

void check_certificates(const ClusterOptions& options) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_method()),
                                                             SSL_CTX_free);
  // OpenSSL would ask on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  const auto require = [](int result, std::string_view setting, std::string_view wanted) {
    ERR_clear_error();
    if (result == 1) return;
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("cluster.{} must name a PEM file with {}", setting, wanted));
  };
  require(SSL_CTX_use_certificate_chain_file(context.get(), options.certificate.c_str()),
          "certificate", "this node's certificate");
  require(SSL_CTX_use_PrivateKey_file(context.get(), options.key.c_str(), SSL_FILETYPE_PEM), "key",
          "that certificate's key, with no passphrase");
  require(SSL_CTX_load_verify_locations(context.get(), options.ca_file.c_str(), nullptr), "ca_file",
          "the certificate that signed those of all nodes");
}

}  // namespace

NodeAddress checked_address(const std::string& text, const ClusterOptions& options) {
  require_between("cluster.silence_s", options.silence_s, 0.1, 3600);
  const std::size_t colon = text.rfind(':');
  NodeAddress address{text.substr(0, colon)};
  const char* end = text.data() + text.size();
  const auto [last, problem] =
      std::from_chars(colon == std::string::npos ? end : &text[colon] + 1, end, address.port);
  if (address.host.starts_with('[') && address.host.ends_with(']'))
    address.host = address.host.substr(1, address.host.size() - 2);
  if (address.host.empty() || problem != std::errc() || last != end ||
      address.host.find('/') != std::string::npos) {
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("a node's address must be HOST:PORT, not \"{}\"", one_line(text)));
  }
  if (!options.certificate.empty() || !options.key.empty() || !options.ca_file.empty()) {
    check_certificates(options);
  } else if (!net::Url{.host = address.host}.is_loopback()) {
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("{} is not loopback, so it needs mutual TLS: set "
                                "cluster.certificate, cluster.key and cluster.ca_file",
                                one_line(address.host)));
  }
  return address;
}

}  // namespace tine::remote
