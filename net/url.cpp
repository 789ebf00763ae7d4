#include "net/url.hpp"

#include <algorithm>
#include <charconv>
#include <memory>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <uriparser/Uri.h>

#include "tine/error.hpp"

namespace tine::net {
namespace {

std::optional<std::string> text_in(const UriTextRangeA& range) {
  if (range.first == nullptr) return std::nullopt;
  return std::string(range.first, range.afterLast);
}

std::uint16_t port_number(const std::string& digits) {
  std::uint16_t port = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), port);
  return std::to_string(port) == digits ? port : 0;
}

}  // namespace

std::optional<UrlParts> UrlParts::of(std::string_view text) {
  UriUriA uri;
  if (text.empty() ||
      uriParseSingleUriExA(&uri, text.data(), text.data() + text.size(), nullptr) != URI_SUCCESS)
    return std::nullopt;
  const std::unique_ptr<UriUriA, void (*)(UriUriA*)> owner(&uri, uriFreeUriMembersA);
  UrlParts parts{.scheme = text_in(uri.scheme).value_or(""),
                 .user_info = text_in(uri.userInfo),
                 .host = text_in(uri.hostText).value_or(""),
                 .query = text_in(uri.query)};
  if (parts.host.empty()) return std::nullopt;
  for (char& c : parts.scheme) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const bool has_brackets = uri.hostData.ip6 != nullptr || uri.hostData.ipFuture.first != nullptr;
  parts.authority = has_brackets ? '[' + parts.host + ']' : parts.host;
  if (const auto digits = text_in(uri.portText)) {
    parts.port = port_number(*digits);
    parts.authority += ':' + *digits;
  }
  for (const UriPathSegmentA* segment = uri.pathHead; segment != nullptr; segment = segment->next)
    parts.segments.push_back(text_in(segment->text).value_or(""));
  return parts;
}

Url Url::parse(std::string_view text) {
  // The messages do not repeat the URL, which may hold a key.
  const auto parts = UrlParts::of(text);
  if (!parts || (parts->scheme != "http" && parts->scheme != "https")) {
    throw Exception(ErrorCode::bad_setting,
                    "the base URL must look like https://host/v1 or http://127.0.0.1:8080/v1");
  }
  if (parts->user_info) {
    throw Exception(ErrorCode::bad_setting, "the base URL may not hold a user name or a key");
  }
  if (parts->port == 0) {
    throw Exception(ErrorCode::bad_setting, "the base URL's port must be between 1 and 65535");
  }
  const bool secure = parts->scheme == "https";
  Url url{.secure = secure,
          .host = parts->host,
          .port = parts->port.value_or(secure ? 443 : 80),
          .authority = parts->authority,
          .query = parts->query ? '?' + *parts->query : ""};
  for (const std::string& segment : parts->segments) url.path += '/' + segment;
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

bool Url::is_loopback() const {
  if (in_addr v4{}; ::inet_pton(AF_INET, host.c_str(), &v4) == 1) return host.starts_with("127.");
  if (in6_addr v6{}; ::inet_pton(AF_INET6, host.c_str(), &v6) == 1)
    return std::ranges::equal(v6.s6_addr, in6addr_loopback.s6_addr);
  return host == "localhost";
}

std::string encode_value(std::string_view text) {
  constexpr std::string_view unreserved =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
  std::string encoded;
  for (const char c : text) {
    if (unreserved.find(c) != std::string_view::npos) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string percent_decoded(std::string text) {
  text.resize(uriUnescapeInPlaceExA(text.data(), URI_FALSE, URI_BR_DONT_TOUCH) - text.data());
  return text;
}

std::optional<std::vector<std::string>> path_of_target(std::string_view target) {
  if (!target.starts_with('/') || target.find('#') != std::string_view::npos) return std::nullopt;
  // After a host, so that //a is read as a path.
  auto parts = UrlParts::of(std::string("//host").append(target));
  if (!parts) return std::nullopt;
  if (parts->segments.size() == 1 && parts->segments.front().empty()) parts->segments.clear();
  for (std::string& segment : parts->segments) segment = percent_decoded(std::move(segment));
  return std::move(parts->segments);
}

std::map<std::string, std::string> query_of_target(std::string_view target) {
  std::map<std::string, std::string> parameters;
  for (std::size_t mark = target.find('?'); mark != std::string_view::npos;) {
    const std::size_t start = mark + 1;
    mark = target.find('&', start);
    std::string pair(target.substr(start, mark - start));
    std::ranges::replace(pair, '+', ' ');
    const std::size_t equals = pair.find('=');
    parameters[percent_decoded(pair.substr(0, equals))] =
        equals == std::string::npos ? "" : percent_decoded(pair.substr(equals + 1));
  }
  return parameters;
}

}  // namespace tine::net
