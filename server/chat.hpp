#pragma once

// Clients that send their whole conversation each time. Its hash finds the session.

#include <span>

#include "server/event_log.hpp"
#include "server/ledger.hpp"

namespace tine::server {

/// The words of the user and the assistant among OpenAI's or AG-UI's messages, which end with the
/// user's. A client's system prompt and tools are left out: every request has the same prefix.
std::vector<Message> dialogue_in(const Json& messages);

std::string hash_of(const std::string& user, std::span<const Message> chat);

/// A completion's content, piece by piece. What was streamed cannot be taken back, so text that
/// follows other work starts a paragraph.
class Content {
 public:
  std::string piece_for(const TurnEvent& event);

 private:
  bool has_text_ = false;
  bool was_text_ = false;
};

/// The answer, and after it the cards and the sources.
std::string whole_content(const Json& result);

/// The hash of the chat once it holds this turn. Empty if the client will not count the turn.
std::string chat_after(const Ledger::Entry& entry, const EventLog& log, const Json& result);

}  // namespace tine::server
