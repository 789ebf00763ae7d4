#pragma once

#include "protocols/blueprint.hpp"
#include "tine/runtime.hpp"

namespace tine::live {

/// Of an application that `assemble` has made. Throws `bad_setting` if it or a limit is not valid.
Blueprint make_blueprint(const Application& application, const Limits& limits, ModelIdentity model,
                         const ContextOptions& context);

Blueprint make_blueprint(const Application& application, const RuntimeOptions& options);

}  // namespace tine::live
