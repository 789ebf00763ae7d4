#pragma once

#include <string>
#include <string_view>

namespace tine::llm {

/// Most events of a stream differ from the one before only in the text that they add. This keeps
/// the bytes around that text, so that such an event need not be parsed.
class EventFrame {
 public:
  /// All that `event` did was to append its string `piece` to `target`. That must stay in place
  /// until `forget`.
  void learn(std::string_view event, std::string_view piece, std::string& target);
  void forget() { target_ = nullptr; }

  /// Appends the event's text if it has the frame, and the text has no rare escape.
  bool take(std::string_view event);

 private:
  std::string event_;
  std::size_t bytes_before_ = 0;
  std::size_t bytes_after_ = 0;
  std::string* target_ = nullptr;
  int unused_ = 0;  ///< Frames in a row that no event had.
};

}  // namespace tine::llm
