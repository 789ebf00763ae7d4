#include "tools/mcp/setup.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "net/proxy.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::mcp {
namespace {

using TextMap = std::map<std::string, std::string>;

constexpr std::size_t max_line_bytes = 1000;
constexpr std::array<std::string_view, 9> inherited_variables{
    "HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER"};
constexpr std::array<std::string_view, 10> own_headers{
    "accept",     "connection", "content-length",       "content-type",   "host",
    "mcp-method", "mcp-name",   "mcp-protocol-version", "mcp-session-id", "transfer-encoding"};

void require(bool holds, const std::string& message) {
  if (!holds) throw Exception(ErrorCode::bad_setting, message);
}

template <class Work>
void check_option(const Setup& setup, const std::string& option, const Work& work) {
  try {
    work();
  } catch (const Exception& cause) {
    throw ServerException(setup.error(ErrorCode::bad_setting, cause.what()), setup.options().name,
                          option);
  }
}

/// Replaces each ${NAME}. $${ stands for the two characters themselves.
std::string expand(std::string_view text,
                   const std::function<std::string(const std::string&)>& value_of) {
  std::string out;
  for (std::size_t at = 0; (at = text.find("${")) != std::string_view::npos;) {
    out += text.substr(0, at);
    const bool is_escaped = at > 0 && text[at - 1] == '$';
    text.remove_prefix(at + 2);
    if (is_escaped) {
      out += '{';
      continue;
    }
    const std::string name(text.substr(0, text.find('}')));
    const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    require(!name.empty() && name.size() < text.size() && std::ranges::all_of(name, is_plain),
            "a variable is written ${NAME}, and those two characters themselves $${");
    out += value_of(name);
    text.remove_prefix(name.size() + 1);
  }
  return out.append(text);
}

void check_headers(const TextMap& headers) {
  const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
  for (const auto& [name, value] : headers) {
    require(is_token(name), "a header's name may hold no space, colon or the like");
    require(std::ranges::count(own_headers, lower_case(name)) == 0,
            fmt::format("the header {} is the protocol's own", name));
    require(std::ranges::none_of(value, is_control),
            fmt::format("the {} header's value holds a control character", name));
  }
}

}  // namespace

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return c > ' ' && c < 0x7f &&
           std::string_view("\"(),/:;<=>?@[\\]{}").find(static_cast<char>(c)) == std::string::npos;
  });
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

Setup::Setup(McpServer options, Log log) : options_(std::move(options)), log_(std::move(log)) {
  validate();
  fill_variables();
}

void Setup::validate() const {
  const auto check = [this](const std::string& option, bool holds, const std::string& message) {
    check_option(*this, option, [&] { require(holds, message); });
  };
  const auto check_seconds = [this](const std::string& option, double seconds) {
    check_option(*this, option, [&] { require_seconds(option, seconds); });
  };
  const McpServer& o = options_;
  check("name", !o.name.empty(), "it needs a name");
  check("url", o.command.empty() != o.url.empty(), "it needs either a command or a url");
  check("env", is_process() || o.env.empty(), "env is for a command, not for a url");
  check("headers", !is_process() || o.headers.empty(), "headers are for a url, not for a command");
  check("turn_headers", !is_process() || o.turn_headers.empty(),
        "turn_headers are for a url, not for a command");
  check("protocol",
        o.protocol.empty() || o.protocol == current_version ||
            std::ranges::count(earlier_versions, o.protocol) > 0,
        fmt::format("protocol must be one of {}, {}", current_version,
                    fmt::join(earlier_versions, ", ")));
  check_seconds("start_timeout_s", o.start_timeout_s);
  check_seconds("call_timeout_s", o.call_timeout_s);
  check_seconds("probe_timeout_s", o.probe_timeout_s);
  check_seconds("restart_delay_s", o.restart_delay_s);
  check("restarts", o.restarts >= 0, "restarts may not be negative");
  check("message_bytes", o.message_bytes >= 1024, "message_bytes must be at least 1024");
}

void Setup::fill_variables() {
  const auto plain = [](const std::string& name) {
    std::string value(trim(net::environment_variable(name)));
    require(!value.empty(), fmt::format("the environment variable {} is not set", name));
    return value;
  };
  const auto secret = [&](const std::string& name) {
    std::string value = plain(name);
    if (std::ranges::count(inherited_variables, name) == 0) secrets_.add(value);
    return value;
  };
  check_option(*this, "command", [&] {
    for (std::string& word : options_.command) word = expand(word, plain);
  });
  check_option(*this, "env", [&] {
    for (auto& [name, value] : options_.env) {
      require(!name.empty() && name.find('=') == std::string::npos, "env takes NAME: value");
      value = expand(value, secret);
    }
  });
  check_option(*this, "url", [&] { options_.url = expand(options_.url, secret); });
  check_option(*this, "headers", [&] {
    for (auto& [name, value] : options_.headers) value = expand(value, secret);
    check_headers(options_.headers);
  });
  check_option(*this, "turn_headers", [&] {
    check_headers(options_.turn_headers);
    for (const auto& [name, value] : options_.turn_headers) expand(value, std::identity());
  });
  for (const std::string_view name : inherited_variables) {
    const std::string value = net::environment_variable(std::string(name));
    if (is_process() && !value.empty()) options_.env.emplace(name, value);
  }
}

Setup Setup::for_turn(const Credentials& credentials) const {
  Setup turns = *this;
  const auto credential = [&](const std::string& name) {
    const auto found = credentials.find(name);
    require(found != credentials.end(), "this turn lacks the credential " + name);
    turns.secrets_.add(found->second);
    return found->second;
  };
  try {
    for (const auto& header : options_.turn_headers) {
      std::erase_if(turns.options_.headers, [&](const auto& other) {
        return lower_case(other.first) == lower_case(header.first);
      });
      turns.options_.headers[header.first] = expand(header.second, credential);
    }
    check_headers(turns.options_.headers);
  } catch (const Exception& cause) {
    throw Exception(ErrorCode::unauthorized, error(ErrorCode::unauthorized, cause.what()).message);
  }
  return turns;
}

std::string Setup::redacted_text(std::string text) const {
  return secrets_.in_text(std::move(text));
}

Json Setup::redacted(Json json) const {
  return secrets_.in_json(std::move(json));
}

Error Setup::error(ErrorCode code, std::string_view cause) const {
  return {code, one_line(redacted_text(fmt::format("MCP server {}: {}", options_.name, cause)),
                         max_line_bytes)};
}

void Setup::log(LogLevel level, std::string_view text) const {
  if (log_) log_(level, error(ErrorCode::internal, text).message);
}

}  // namespace tine::mcp
