#pragma once

#include <concepts>
#include <string_view>

#include <fmt/format.h>

#include "tine/json.hpp"

namespace tine {

/// Prints compact JSON, piece by piece. Most texts fit on the stack, and a piece costs no call.
class JsonWriter {
 public:
  JsonWriter& raw(char byte) {
    buffer_.push_back(byte);
    return *this;
  }

  JsonWriter& raw(std::string_view text) {
    const std::size_t start = buffer_.size();
    buffer_.resize(start + text.size());
    text.copy(buffer_.data() + start, text.size());
    return *this;
  }

  JsonWriter& number(std::integral auto value) {
    const fmt::format_int digits(value);
    return raw({digits.data(), digits.size()});
  }

  /// `text` is valid UTF-8.
  JsonWriter& quoted(std::string_view text);

  /// The same bytes as the library prints. Those that are not UTF-8 become U+FFFD.
  JsonWriter& value(const Json& json);

  /// Ends a list or an object whose every element was followed by a comma.
  JsonWriter& close(char bracket) {
    if (view().ends_with(',')) buffer_.resize(buffer_.size() - 1);
    return raw(bracket);
  }

  std::string_view view() const { return {buffer_.data(), buffer_.size()}; }

 private:
  void escape(std::string_view text, std::string_view letters);
  void any_text(const std::string& text);

  fmt::basic_memory_buffer<char, 4096> buffer_;
};

}  // namespace tine
