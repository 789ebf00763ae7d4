#pragma once

// Clients that send their whole conversation each time. Its hash finds the session.

#include <span>

#include "server/event_log.hpp"
#include "tine/file.hpp"
#include "tine/presenter.hpp"

namespace tine::server {

/// How the client of a turn will name its conversation in the next request.
enum class ChatForm {
  none,      ///< By the session's id.
  whole,     ///< By all its messages, with the answer as one completion gave it.
  streamed,  ///< Likewise, with the answer as its chunks gave it.
  thread,    ///< By its user's messages alone.
};

/// The words of the user and the assistant among OpenAI's or AG-UI's messages. A client's system
/// prompt and tools are left out: every request has the same prefix.
std::vector<Message> dialogue_in(const Json& messages);
/// Takes the last one off, which must be the user's.
std::string take_request(std::vector<Message>& dialogue);
/// The pictures and PDFs of that one. A new session has only the words of the others, so it gets
/// their files too.
std::vector<File> files_of_request(const Json& messages, bool is_new_session);

std::string hash_of(const std::string& user, std::span<const Message> chat);

/// A completion's content, piece by piece. What was streamed cannot be taken back, so text that
/// follows other work starts a paragraph.
class Content {
 public:
  explicit Content(Cards cards) : cards_(std::move(cards)) {}

  std::string piece_for(const TurnEvent& event);

 private:
  Cards cards_;
  bool has_text_ = false;
  bool was_text_ = false;
};

/// The answer, and after it the cards, the sources and the calls that need approval.
std::string whole_content(const Json& result, const Cards& cards);

/// The hash of the chat once it holds this turn. Empty if the client will not count the turn.
std::string chat_after(ChatForm form, const std::string& before, const EventLog& log,
                       const Json& result, const Cards& cards);

}  // namespace tine::server
