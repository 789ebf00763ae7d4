#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace tine {

/// Why something failed. The names appear in traces and in JSON output; more may be added.
enum class ErrorCode {
  bad_input,     ///< A request, a file or a tool's arguments.
  bad_setting,   ///< A setting, or the definition of an application.
  unreachable,   ///< No connection to the model server.
  tls,           ///< The server's certificate or handshake was refused.
  unauthorized,  ///< The server refused the key.
  rate_limited,
  provider,   ///< Any other error that the server reported.
  bad_reply,  ///< A reply that is cut off, malformed or unusable.
  timed_out,
  cancelled,
  limit,    ///< One of the `Limits` was reached.
  refused,  ///< This agent may not call that tool.
  unknown_tool,
  tool_failed,  ///< A tool or another part of the application threw.
  rejected,     ///< The application's check did not accept an answer.
  overloaded,
  session_busy,  ///< Another turn of this session is running.
  storage,
  internal,
  no_credit,
  unknown_model,
  context_too_long,
  budget,          ///< The turn has spent its tokens or its cost.
  invalid_result,  ///< An answer or an executor's result kept missing its schema.
  key_reused,      ///< A request's key was used for another request.
};

std::string_view to_string(ErrorCode code);

/// A failure as a value. The message is one line that names the cause.
struct Error {
  ErrorCode code = ErrorCode::internal;
  std::string message;
};

/// The one exception that Tine throws. A tool may throw it to choose its error's code.
class Exception : public std::runtime_error {
 public:
  Exception(ErrorCode code, const std::string& message)
      : std::runtime_error(message), code_(code) {}

  Error error() const { return {code_, what()}; }

 private:
  ErrorCode code_;
};

}  // namespace tine
