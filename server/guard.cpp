#include "server/guard.hpp"

#include <algorithm>
#include <array>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "agents/node.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::server {
namespace {

constexpr std::size_t shortest_token = 16;

std::string lowered(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

bool is_address(const std::string& host) {
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  return inet_pton(AF_INET, host.c_str(), bytes.data()) == 1 ||
         inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1;
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (is_address(host) && host.starts_with("127."));
}

std::string without_port(const std::string& authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

/// No message repeats anything from the file but a line's number: a token may stand anywhere in it.
std::unordered_map<std::string, std::string> read_tokens(const std::filesystem::path& file) {
  const agents::Node root = agents::Node::read_file(file);
  const agents::Node* version = root.find("version");
  const agents::Node* list = root.find("users");
  if (version == nullptr || !version->is_text() || version->text() != "1" || list == nullptr ||
      list->is_text() || root.entries().size() != 2)
    root.fail("it must hold `version: 1` and `users`, a map from each user to their tokens");
  std::unordered_map<std::string, std::string> users;
  for (const agents::Node& user : list->entries()) {
    if (user.key().empty() || one_line(user.key(), 256) != user.key())
      user.fail("a user's id must be one short line");
    if (!user.is_text() && user.elements().empty()) user.fail("this user has no token");
    for (const agents::Node& token : user.is_text() ? std::vector{user} : user.elements()) {
      const std::string& text = token.text();
      const auto is_visible = [](unsigned char c) { return c > ' ' && c < 0x7F; };
      if (text.size() < shortest_token || !std::ranges::all_of(text, is_visible))
        token.fail(
            fmt::format("a token needs {} or more ASCII characters, and no space", shortest_token));
      if (!users.emplace(sha256({text}), user.key()).second)
        token.fail("this token is given twice");
    }
  }
  if (users.empty()) list->fail("there are no tokens");
  return users;
}

}  // namespace

Guard::Guard(const Settings& settings) : settings_(settings) {
  for (auto* names : {&settings_.allowed_hosts, &settings_.allowed_origins})
    std::ranges::transform(*names, names->begin(), lowered);
  for (std::string& host : settings_.allowed_hosts) host = without_port(host);
  for (std::string& origin : settings_.allowed_origins) {
    if (origin.ends_with('/')) origin.pop_back();
    if (origin.find("://") == std::string::npos || one_line(origin) != origin)
      throw Exception(ErrorCode::bad_setting,
                      "an origin looks like https://app.example, not " + one_line(origin));
  }
  if (settings.host != "localhost" && !is_address(settings.host))
    throw Exception(ErrorCode::bad_setting,
                    "--host takes an IP address, not " + one_line(settings.host));
  if (!settings.tokens.empty()) users_ = read_tokens(settings.tokens);
  settings_.user_header = lowered(settings.user_header);
  if (settings_.user_header.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") !=
          std::string::npos ||
      settings_.user_header == "authorization")
    throw Exception(ErrorCode::bad_setting,
                    "--user-header takes the name of a header, such as X-User-Id");
  for (const auto& [token, user] : users_) {
    if (!settings_.user_header.empty() && user.find('/') != std::string::npos)
      throw Exception(ErrorCode::bad_setting,
                      "with --user-header, a / is kept for the ids of end users");
  }
  if (users_.empty() && !is_loopback(settings.host)) {
    throw Exception(
        ErrorCode::bad_setting,
        settings.host + " can be reached from other machines, so it needs --tokens FILE");
  }
}

bool Guard::allows_origin(const std::string& origin) const {
  return std::ranges::count(settings_.allowed_origins, lowered(origin)) > 0;
}

void Guard::check_source(const Request& request) const {
  const std::string authority = lowered(request.header("host"));
  const std::string host = without_port(authority);
  const bool is_own = is_loopback(host) || (is_address(host) && !users_.empty());
  if (!is_own && std::ranges::count(settings_.allowed_hosts, host) == 0)
    throw Refusal(403, "refused", "this Host is not allowed; see --allow-host");
  const std::string origin = lowered(request.header("origin"));
  if (request.headers.contains("origin") && origin != "http://" + authority &&
      origin != "https://" + authority && !allows_origin(origin))
    throw Refusal(403, "refused", "this Origin is not allowed; see --allow-origin");
}

void Guard::admit(Request& request) {
  request.user = settings_.user.empty() ? "local" : settings_.user;
  if (!users_.empty()) {
    constexpr std::string_view scheme = "bearer ";
    const std::string given = request.header("authorization");
    // A hash is looked up, so the time that this takes says nothing of a token.
    const auto found = lowered(given).starts_with(scheme)
                           ? users_.find(sha256({std::string(trim(given.substr(scheme.size())))}))
                           : users_.end();
    if (found == users_.end())
      throw Refusal(401, "unauthorized", "this needs a valid bearer token");
    request.user = found->second;
    request.has_token = true;
  }
  request.is_only_user = users_.empty() && settings_.user_header.empty();
  const bool names_end_user = request.headers.contains(settings_.user_header);
  if (names_end_user) {
    const std::string end_user = request.header(settings_.user_header);
    // Below the token's own user, so that no front end reaches another's.
    request.user += '/' + end_user;
    if (end_user.empty() || one_line(request.user, 256) != request.user)
      throw Refusal(400, "bad_input", "the end user's id must be one short line of UTF-8");
  }
  if (names_end_user || !users_.empty())
    request.session_suffix = '~' + sha256({request.user}).substr(0, 12);
  const double per_minute = settings_.limits.requests_per_minute;
  if (per_minute == 0) return;
  constexpr std::chrono::seconds burst{15};
  const auto now = std::chrono::steady_clock::now();
  if (paid_until_.size() >= sweep_at_) {
    std::erase_if(paid_until_, [&](const auto& user) { return user.second <= now; });
    sweep_at_ = 2 * (paid_until_.size() + 512);
  }
  auto& paid_until = paid_until_[request.user];
  if (paid_until > now + burst) {
    const auto wait = std::chrono::ceil<std::chrono::seconds>(paid_until - now - burst);
    throw Refusal(429, "rate_limited", "too many requests (serve.requests_per_minute)",
                  static_cast<int>(wait.count()));
  }
  paid_until =
      std::max(paid_until, now) + std::chrono::microseconds(std::llround(60e6 / per_minute));
}

}  // namespace tine::server
