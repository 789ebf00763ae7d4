#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tine/json_text.hpp"
#include "tine/message.hpp"
#include "tine/text.hpp"

namespace tine {

/// What an empty chat says.
struct Welcome {
  std::string name = "Tine";
  std::string purpose;
  std::vector<std::string> examples;  ///< Requests that work as they stand.
};

/// An application's cards as plain text. By default they are shown as JSON. These must be quick,
/// and give the same text for the same card.
struct Cards {
  using Lines = std::vector<std::string>;

  /// One of `Answer::items`, in a chat.
  std::function<std::string(const Json& card)> in_chat = dump_json;
  /// The same in a terminal. The first line follows the card's number.
  std::function<Lines(const Json& card)> in_terminal = [](const Json& card) {
    return Lines{one_line(dump_json(card))};
  };
  /// A few words on each thing in `Finding::data`, for a line of progress.
  std::function<Lines(const Json& data)> found = [](const Json& data) {
    return data.empty() ? Lines() : Lines{dump_json(data)};
  };
  /// For the chat page: a module in place of server/page/cards.js, and its styles.
  std::string page_script;
  std::string page_style;
};

/// An application's words for a front end. Its functions may block, and run on several threads.
struct Presenter {
  struct Line {
    std::string label;
    std::string value;
  };

  std::function<Welcome()> welcome = [] { return Welcome(); };
  /// What holds in a session that has this state and history.
  std::function<std::vector<Line>(const Json& state, const History& history)> constraints;
  Cards cards;
};

}  // namespace tine
