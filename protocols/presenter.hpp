#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tine/json.hpp"
#include "tine/message.hpp"

namespace tine {

/// What an empty chat says.
struct Welcome {
  std::string name = "Tine";
  std::string purpose;
  std::vector<std::string> examples;  ///< Requests that work as they stand.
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
};

}  // namespace tine
