#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tine::net {

/// Any URL with a host, as it was written: nothing is decoded.
struct UrlParts {
  std::string scheme;  ///< In lower case.
  std::optional<std::string> user_info;
  std::string host;                   ///< Without brackets.
  std::string authority;              ///< The host and the port.
  std::optional<std::uint16_t> port;  ///< 0 if it is none from 1 to 65535.
  std::vector<std::string> segments;
  std::optional<std::string> query;

  /// Empty if `text` breaks RFC 3986 or names no host.
  static std::optional<UrlParts> of(std::string_view text);
};

/// A server's address.
struct Url {
  bool secure = false;
  std::string host;  ///< A name or an address, without brackets.
  std::uint16_t port = 0;
  std::string authority;  ///< For the Host header and for messages: it holds no secret.
  std::string path;       ///< Encoded, with no slash at the end.
  std::string query;      ///< Encoded, with its '?', or "".

  /// Throws `bad_setting` unless `text` is an http or https URL with no user name in it.
  static Url parse(std::string_view text);

  bool is_loopback() const;
};

/// Any text as one value of a query.
std::string encode_value(std::string_view text);

/// Turns each %XX into its byte.
std::string percent_decoded(std::string text);

/// The decoded segments of a request's target, such as /a/b%20c?d. Empty if it is not valid.
std::optional<std::vector<std::string>> path_of_target(std::string_view target);

/// Its decoded parameters, as a form or a browser writes them. Of two with one name, the last.
std::map<std::string, std::string> query_of_target(std::string_view target);

}  // namespace tine::net
