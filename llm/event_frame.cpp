#include "llm/event_frame.hpp"

#include <cctype>
#include <cstring>
#include <utility>

#include "protocols/json_writer.hpp"
#include "protocols/text.hpp"

namespace tine::llm {
namespace {

/// `find` would stop at each of an event's many quotes.
std::size_t place_of(std::string_view text, std::string_view part) {
  const void* found = ::memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

/// An event up to its last brace, less the filler of random length that hides its text's size:
/// Anthropic's spaces, or OpenAI's last member. Empty if it ends with no brace.
std::string_view without_padding(std::string_view event) {
  constexpr std::string_view filler_start = R"(,"obfuscation":")";
  if (!event.ends_with('}')) return "";
  event.remove_suffix(1);
  while (event.ends_with(' ')) event.remove_suffix(1);
  if (!event.ends_with('"')) return event;
  std::string_view rest = event.substr(0, event.size() - 1);
  while (!rest.empty() && std::isalnum(static_cast<unsigned char>(rest.back())) != 0)
    rest.remove_suffix(1);
  return rest.ends_with(filler_start) ? rest.substr(0, rest.size() - filler_start.size()) : event;
}

/// Appends the inside of a JSON string. False, part of the way, at all but the common escapes.
bool append_decoded(std::string& out, std::string_view inside) {
  constexpr std::string_view letters = "\"\\nt";
  constexpr std::string_view meanings = "\"\\\n\t";
  for (bool is_escaped = false; const char& byte : inside) {
    if (std::exchange(is_escaped, false)) {
      const std::size_t known = letters.find(byte);
      if (known == std::string_view::npos) return false;
      out += meanings[known];
    } else if (byte == '\\' && &byte != &inside.back()) {
      is_escaped = true;
    } else if (byte == '\\' || byte == '"' || static_cast<unsigned char>(byte) < 0x20) {
      return false;
    } else {
      out += byte;
    }
  }
  return true;
}

}  // namespace

void EventFrame::learn(std::string_view event, std::string_view piece, std::string& target) {
  // Events that are numbered never repeat.
  constexpr int most_unused = 4;
  if (++unused_ > most_unused) return;
  event = without_padding(event);
  JsonWriter writer;
  const std::string_view quoted = writer.quoted(piece).view();
  const std::size_t found = place_of(event, quoted);
  if (found == std::string_view::npos) return;
  // It is the piece's own place only if no other string can read the same.
  const std::string_view before = event.substr(0, found);
  const std::string_view after = event.substr(before.size() + quoted.size());
  if (before.find('\\') != std::string_view::npos || after.find('\\') != std::string_view::npos ||
      place_of(event.substr(before.size() + 1), quoted) != std::string_view::npos)
    return;
  event_ = event;
  bytes_before_ = before.size() + 1;
  bytes_after_ = after.size() + 1;
  target_ = &target;
}

bool EventFrame::take(std::string_view event) {
  if (target_ == nullptr) return false;
  event = without_padding(event);
  const std::string_view known = event_;
  if (event.size() <= bytes_before_ + bytes_after_ ||
      !event.ends_with(known.substr(known.size() - bytes_after_)) ||
      !event.starts_with(known.substr(0, bytes_before_)))
    return false;
  const std::string_view inside =
      event.substr(bytes_before_, event.size() - bytes_before_ - bytes_after_);
  const std::size_t size = target_->size();
  if (!is_utf8(inside) || !append_decoded(*target_, inside)) {
    target_->resize(size);
    return false;
  }
  unused_ = 0;
  return true;
}

}  // namespace tine::llm
