#pragma once

#include "apps/python/mailbox.hpp"
#include "tine/runtime.hpp"

namespace tine::python {

/// Blocks until the job ends, and returns its report. It asks Python for "rows" until there are
/// none, and offers it "results", to which False means stop.
Json run_job(Runtime& runtime, Mailbox& mailbox, const Json& arguments,
             const std::stop_token& closing);

}  // namespace tine::python
