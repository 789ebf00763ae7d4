#pragma once

// Ways to shorten a conversation without a model. A result gives way to a stub with its id, so no
// call loses its result.

#include "prompts/layout.hpp"

namespace tine::prompts {

/// The member of a stub that holds the original's id.
inline constexpr std::string_view evicted_key = "evicted";

/// By which a message's content, or a call's arguments, can be fetched.
std::string original_id(const std::string& text);

bool is_pinned(const Conversation::Turn& turn, const Policy& policy);

/// With its last turn no longer pinned.
History unpinned(const History& history);

/// A chain of questions and answers is one turn. This makes a turn of each but the last `kept`.
void split_interviews(Conversation& conversation, std::size_t kept);

/// From all turns but the last `kept`.
void evict(Evictable kind, Conversation& conversation, std::size_t kept, const Policy& policy);

/// The last resort: cuts the longest messages and calls short, as little as brings the whole within
/// `tokens`, or as far as `spared_tokens` each. It spares the last request and what is pinned.
void cut_to_fit(Conversation& conversation, std::int64_t tokens, const Policy& policy,
                std::int64_t spared_tokens = 0);

/// Whether it may have lost something that could be fetched again.
bool has_evicted(const History& history);

}  // namespace tine::prompts
