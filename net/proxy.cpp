#include "net/proxy.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sstream>

#include "protocols/base64.hpp"
#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine::net {
namespace {

std::string lowered(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

bool is_exempt(const Url& origin, const std::string& no_proxy) {
  const std::string host = lowered(origin.host);
  std::istringstream list(lowered(no_proxy));
  for (std::string entry; std::getline(list, entry, ',');) {
    std::string name(trim(entry));
    if (name == "*") return true;
    name.erase(0, name.find_first_not_of("*."));
    for (const std::string& own : {host, host + ':' + std::to_string(origin.port)}) {
      if (!name.empty() && (own == name || own.ends_with('.' + name))) return true;
    }
  }
  return false;
}

std::string authorization_header(std::string user_info) {
  if (user_info.find(':') == std::string::npos) user_info += ':';
  return "Proxy-Authorization: Basic " + to_base64(percent_decoded(std::move(user_info))) + "\r\n";
}

}  // namespace

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): we set none.
  return value != nullptr ? value : "";
}

std::optional<Proxy> proxy_for(const Url& origin,
                               const std::function<std::string(const std::string&)>& variable) {
  const auto either_case = [&](const std::string& name) {
    const std::string value = variable(lowered(name));
    return std::string(trim(value.empty() ? variable(name) : value));
  };
  std::string name = origin.secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  if (either_case(name).empty()) name = "ALL_PROXY";
  std::string text = either_case(name);
  if (text.empty() || origin.is_loopback() || is_exempt(origin, either_case("NO_PROXY")))
    return std::nullopt;
  if (text.find("://") == std::string::npos) text.insert(0, "http://");
  const auto url = UrlParts::of(text);
  // The message does not repeat the value, which may hold a password.
  if (!url || url->scheme != "http" || url->port == 0) {
    throw Exception(ErrorCode::bad_setting,
                    name +
                        " must look like http://host:port; SOCKS and TLS proxies are not supported "
                        "(http.proxy_variables=false ignores it)");
  }
  return Proxy{url->host, url->port.value_or(80),
               url->user_info ? authorization_header(*url->user_info) : ""};
}

}  // namespace tine::net
