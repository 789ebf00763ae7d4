#pragma once

#include "protocols/blueprint.hpp"

namespace tine::live {

/// Of an application that `assemble` has made. Throws `bad_setting` if it or a limit is not valid.
Blueprint make_blueprint(const Application& application, const Limits& limits, ModelIdentity model,
                         const ContextOptions& context);

}  // namespace tine::live
