#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tine/log.hpp"
#include "tine/tool.hpp"

namespace tine {

/// A Model Context Protocol server: a `command` to run, or a `url` for streamable HTTP.
///
/// In `command`, `env`, `url` and `headers`, ${NAME} is that environment variable. Outside
/// `command` its value is taken for a secret: at 8 bytes or more, it is "[redacted]" in all that
/// comes back.
struct McpServer {
  std::string name;  ///< For logs and errors.

  std::vector<std::string> command;  ///< The program and its arguments. No shell reads them.
  std::filesystem::path directory;   ///< Where it runs. Empty: where this process does.
  /// Added to HOME, LANG, LC_ALL, LOGNAME, PATH, SHELL, TMPDIR, TZ and USER. It gets no others.
  std::map<std::string, std::string> env;

  std::string url;
  std::map<std::string, std::string> headers;
  /// For tool calls, over `headers`. Here ${NAME} is one of the turn's credentials, and a turn
  /// that lacks it is refused. Different values never share an MCP session.
  std::map<std::string, std::string> turn_headers;
  std::string ca_file;  ///< Trusted in place of the system's certificates.

  std::vector<std::string> tools;  ///< Those to take, by the server's names. Empty: all.
  std::string prefix;              ///< Put before each tool's name.
  bool trust_hints = false;        ///< Believe its readOnlyHint and idempotentHint.
  std::string protocol;            ///< A revision, such as 2025-11-25. Empty: negotiated.

  double start_timeout_s = 30;
  double call_timeout_s = 60;  ///< Becomes each tool's `limits.timeout_s`.
  double probe_timeout_s = 5;  ///< For the answer to a ping, or to the current handshake.
  /// In a row, with no call answered. After them, calls fail at once for a minute.
  int restarts = 5;
  double restart_delay_s = 0.25;  ///< Doubles with each of them.
  int message_bytes = 16 * 1024 * 1024;
};

/// Connects to the servers, side by side, and returns their tools, sorted by name. The list never
/// changes. Each server has a thread, and is shut down with the last copy of its tools.
///
/// Throws if an option is not valid, a server does not start, or two tools get the same name.
std::vector<Tool> mcp_tools(const std::vector<McpServer>& servers, const Log& log = {});

}  // namespace tine
