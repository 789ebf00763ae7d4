#include "llm/event_frame.hpp"

#include <algorithm>

#include "protocols/text.hpp"

namespace tine::llm {

void EventFrame::learn(std::string_view event, std::string_view piece, std::string& target) {
  // With no escape, a string stands in the event as it reads. If only once, that is its place.
  if (event.find('\\') != std::string_view::npos) return;
  const std::string quoted = '"' + std::string(piece) + '"';
  const std::size_t start = event.find(quoted);
  if (start == std::string_view::npos || event.find(quoted, start + 1) != std::string_view::npos)
    return;
  event_ = event;
  bytes_before_ = start + 1;
  bytes_after_ = event.size() - bytes_before_ - piece.size();
  target_ = &target;
}

bool EventFrame::take(std::string_view event) {
  const std::string_view known = event_;
  if (target_ == nullptr || event.size() <= bytes_before_ + bytes_after_ ||
      !event.ends_with(known.substr(known.size() - bytes_after_)) ||
      !event.starts_with(known.substr(0, bytes_before_)))
    return false;
  const std::string_view piece =
      event.substr(bytes_before_, event.size() - bytes_before_ - bytes_after_);
  const auto is_special = [](unsigned char byte) {
    return byte < 0x20 || byte == '"' || byte == '\\';
  };
  if (std::ranges::any_of(piece, is_special) || !is_utf8(piece)) return false;
  *target_ += piece;
  return true;
}

}  // namespace tine::llm
