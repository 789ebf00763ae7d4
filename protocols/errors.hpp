#pragma once

#include <exception>

#include "tine/error.hpp"
#include "tine/json.hpp"
#include "tine/parts.hpp"

namespace tine {

/// The error that an exception stands for. One that is not ours gets the code `otherwise`.
Error to_error(const std::exception_ptr& exception, ErrorCode otherwise);

/// An error from outside code, made fit for a trace.
Error in_one_line(const Error& error);

/// {"error": {"code", "message"}}, which `error_in` reads.
Json error_json(const Error& error);

}  // namespace tine
