#pragma once

// The session that each chat has reached: the chat's hash, on the row of its last turn.

#include <optional>

#include "tine/store.hpp"

namespace tine::server {

void link_chat(Store& store, const std::string& user, const std::string& turn,
               const std::string& chat);

/// Empty if the chat is unknown, or if its session has ended or has gone on without it.
std::optional<std::string> session_of_chat(Store& store, const std::string& chat);

}  // namespace tine::server
