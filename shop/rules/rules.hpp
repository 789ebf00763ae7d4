#pragma once

#include "shop/answer/summary.hpp"
#include "tine/memory.hpp"

namespace tine::shop::rules {

/// What a model would reply in any agent's place. Like a model, it sees nothing but the messages.
Message reply(const Lexicon& lexicon, const History& history);

/// The main agent's reply to the user's message that ends `history`. `names` are the phrases of it
/// that the catalogue knows as products; null if it has not been asked yet.
Message open_turn(const Lexicon& lexicon, const History& history, const Json& names);

/// A line that gives the words of that message which were left out, or "".
std::string left_out(const Lexicon& lexicon, const History& history, const Json& names);

/// What a model would propose in the curator's place. Empty if `request` is not a curator's.
std::optional<Message> curate(const Lexicon& lexicon, std::string_view request);

/// A like or a dislike as a memory.
Statement to_statement(const Stance& stance);

inline Message call(std::string_view tool, const Json& arguments) {
  return {.calls = {{.name = std::string(tool), .arguments = dump_json(arguments)}}};
}

inline Message chat(const std::string& text) {
  return call(chat_tool, {{"text", text}});
}

Message show(const Summary& summary);

}  // namespace tine::shop::rules
