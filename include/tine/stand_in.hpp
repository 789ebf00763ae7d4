#pragma once

// For code that plays a model, and so reads a message's text. Other code reads its parts.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tine/message.hpp"

namespace tine {

class Provider;

/// As `scripted_provider`, for a script that can make nothing of a picture or a PDF.
std::shared_ptr<const Provider> text_only_provider(std::function<Message(const History&)> script,
                                                   std::string name);

/// The JSON in the first tag of that name. Empty if there is none.
std::optional<Json> read_tag(std::string_view message, std::string_view name);

/// What the user wrote, from a message that starts with any number of tags, one a line.
std::string words_after_tags(std::string_view message);

/// A user's words as a message holds them: each '<' that could start a tag becomes &lt;.
std::string escape_tags_in_text(std::string_view text);

/// If the runtime asks for a brief of a long history: a reply that lists the latest requests.
std::optional<Message> quoting_brief(const History& history);

}  // namespace tine
