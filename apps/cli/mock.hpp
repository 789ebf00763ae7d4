#pragma once

#include "apps/cli/flags.hpp"
#include "bench/mock_server.hpp"

namespace tine::cli {

/// Throws `bad_input` for flags that make no mock.
bench::MockOptions mock_options(const MockFlags& flags);

}  // namespace tine::cli
