#pragma once

#include "net/http_client.hpp"

namespace tine::net {

/// Of a setting whose `text` is a JSON object, or empty. Throws `bad_setting`, and quotes no value.
Headers headers_in(const std::string& setting, const std::string& text);

}  // namespace tine::net
