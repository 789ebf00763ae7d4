#pragma once

#include <array>
#include <string_view>

#include "protocols/secrets.hpp"
#include "tine/mcp.hpp"

namespace tine::mcp {

inline constexpr std::string_view current_version = "2026-07-28";
/// Those that begin with `initialize`, newest first.
inline constexpr std::array<std::string_view, 4> earlier_versions{"2025-11-25", "2025-06-18",
                                                                  "2025-03-26", "2024-11-05"};

/// Says where a mistake is, so that a caller who read the options from a file can name the line.
class ServerException : public Exception {
 public:
  ServerException(const Error& error, std::string server_name, std::string option_name = "")
      : Exception(error.code, error.message),
        server(std::move(server_name)),
        option(std::move(option_name)) {}

  std::string server;
  std::string option;  ///< A field of `McpServer`, or "".
};

/// A server's options with their variables filled in, and the secrets that those brought. All that
/// the server says passes through here on its way to a log, an error or a result.
class Setup {
 public:
  /// Throws `ServerException`.
  Setup(McpServer options, Log log);

  /// With the `turn_headers` among the `headers`. Throws `unauthorized` for a missing credential.
  Setup for_turn(const Credentials& credentials) const;

  const McpServer& options() const { return options_; }
  bool is_process() const { return !options_.command.empty(); }

  Json redacted(Json json) const;
  /// One line that names the server.
  Error error(ErrorCode code, std::string_view cause) const;
  void log(LogLevel level, std::string_view text) const;

 private:
  void validate() const;
  void fill_variables();
  std::string redacted_text(std::string text) const;

  McpServer options_;
  Log log_;
  Secrets secrets_;
};

/// Whether it may be the name of an HTTP header.
bool is_token(std::string_view text);
std::string lower_case(std::string text);

}  // namespace tine::mcp
