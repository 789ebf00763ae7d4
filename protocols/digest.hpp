#pragma once

#include <cstdint>

#include "tine/message.hpp"
#include "tine/text.hpp"

namespace tine {

std::uint64_t digest(const Message& message);

}  // namespace tine
