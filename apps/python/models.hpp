#pragma once

#include "apps/python/mailbox.hpp"
#include "tine/providers.hpp"

namespace tine::python {

/// Sends each model call to Python, as a message of that kind.
std::shared_ptr<const Provider> python_provider(Mailbox& mailbox, const std::string& kind);

}  // namespace tine::python
