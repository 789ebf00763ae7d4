#pragma once

#include <optional>
#include <string>

#include "server/http.hpp"
#include "tine/presenter.hpp"

namespace tine::server {

/// One of the files that are built in, or the application's own for its cards; "" is the chat.
std::optional<Response> page_named(const std::string& name, const Cards& cards = {});

/// Those that every response gets, and those that keep a page to its own files.
void add_safety_headers(Response& response);

/// The trace viewer with its data, as one file that needs no other.
std::string viewer_file(const Json& data);

}  // namespace tine::server
