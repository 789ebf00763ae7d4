#pragma once

// The standard turn: a 20 KB system prompt and 10 tools of 6 KB in all. The main agent forks N
// executors; each makes a model call, a search that returns a fixed 2 KB, and a second call; one
// more call sums up. That is 2N+2 calls.

#include "tine/application.hpp"

namespace tine::bench {

inline constexpr std::string_view standard_search_tool = "search";

Application standard_application(bool search_blocks);

/// {"system", "tools", "search_result"}, so that other runtimes can run the same turn.
Json standard_turn_json();

/// The model's part, for any application. The number of forks is the first number in the user's
/// words, or 5. Executors call `search` with a query first, if that is one of the `tools`.
Message standard_reply(const History& history, const std::vector<std::string>& tools);

}  // namespace tine::bench
