#include "protocols/tokens.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "protocols/files.hpp"

namespace tine {
namespace {

/// What a chat template puts around a message or a call.
constexpr std::int64_t framing_tokens = 4;

/// A character counts at its first byte.
constexpr std::array<std::uint8_t, 256> quarter_tokens = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    if (byte < 0x80) table[byte] = 1;
    if (byte >= 0xC0) table[byte] = 2;
    if (byte >= 0xE0) table[byte] = 4;
    if (byte >= 0xF0) table[byte] = 8;
  }
  return table;
}();

}  // namespace

std::int64_t guess_tokens(std::string_view text) {
  std::int64_t quarters = 0;
  // Most text is ASCII, which is skipped eight bytes at a time.
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if ((word & 0x8080'8080'8080'8080) != 0) break;
    quarters += sizeof word;
  }
  for (const unsigned char byte : text) quarters += quarter_tokens[byte];
  return (quarters + 3) / 4;
}

std::int64_t guess_tokens(const Message& message) {
  std::int64_t tokens = framing_tokens + guess_tokens(message.content);
  for (const ToolCall& call : message.calls)
    tokens += framing_tokens + guess_tokens(call.name) + guess_tokens(call.arguments);
  for (const FileRef& file : files_in(message)) tokens += file.tokens;
  // Reasoning that goes back to the model.
  return tokens + guess_tokens(message.opaque);
}

std::int64_t guess_tokens(const History& history) {
  std::int64_t tokens = 0;
  for (const Message* message : history.messages()) tokens += guess_tokens(*message);
  return tokens;
}

std::string_view clip_to_tokens(std::string_view text, std::int64_t tokens) {
  std::int64_t quarters = 4 * tokens;
  const auto* end = std::ranges::find_if(
      text, [&](unsigned char byte) { return (quarters -= quarter_tokens[byte]) < 0; });
  return {text.begin(), end};
}

bool has_chinese(std::string_view text) {
  // The first bytes of U+4000 to U+9FFF.
  return std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0xE4 && byte <= 0xE9; });
}

}  // namespace tine
