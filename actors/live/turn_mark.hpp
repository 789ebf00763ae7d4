#pragma once

// A front end may mark a turn with a credential whose name begins with "tine.". That name is no
// secret, and tells the application's code whose call it is.

#include <algorithm>
#include <string>

#include "tine/turn.hpp"

namespace tine::live {

inline bool is_mark(const Credentials::value_type& credential) {
  return credential.first.starts_with("tine.");
}

inline std::string mark_in(const Credentials& credentials) {
  const auto found = std::ranges::find_if(credentials, is_mark);
  return found == credentials.end() ? "" : found->first;
}

/// Of the turn whose blocking call this thread is making. A hook has no context that could say.
inline thread_local std::string callers_mark;

}  // namespace tine::live
