#pragma once

#include <exception>

#include "tine/error.hpp"
#include "tine/json.hpp"

namespace tine {

/// The error that an exception stands for. One that is not ours gets the code `otherwise`.
Error to_error(const std::exception_ptr& exception, ErrorCode otherwise);

/// An error from outside code, made fit for a trace.
Error in_one_line(const Error& error);

/// {"error": {"code", "message"}}
Json error_json(const Error& error);
/// The other way. What is no such object is a `tool_failed`.
Error error_in(const Json& json);

}  // namespace tine
