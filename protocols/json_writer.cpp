#include "protocols/json_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <boost/endian/conversion.hpp>

#include "protocols/text.hpp"

namespace tine {
namespace {

// For each control character, the letter that follows its backslash. Requests and traces spell two
// of them out that the library does not, and neither side's bytes may change.
constexpr std::string_view own_letters = "uuuuuuuuutnuuruuuuuuuuuuuuuuuuuu";
constexpr std::string_view library_letters = "uuuuuuuubtnufruuuuuuuuuuuuuuuuuu";

constexpr std::size_t word_bytes = 8;

bool needs_escape(unsigned char byte) {
  return byte < 0x20 || byte == '"' || byte == '\\';
}

/// How many of these eight bytes come before the first that needs an escape.
std::size_t plain_bytes_in_word(const char* bytes) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  const auto below = [](std::uint64_t word, std::uint64_t limit) {
    return (word - (ones * limit)) & ~word;
  };
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, word_bytes);
  boost::endian::little_to_native_inplace(word);
  const std::uint64_t found =
      below(word, 0x20) | below(word ^ (ones * '"'), 1) | below(word ^ (ones * '\\'), 1);
  return std::countr_zero(found & (ones * 0x80)) / 8;
}

std::string printed_by_library(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void JsonWriter::escape(std::string_view text, std::string_view letters) {
  constexpr std::size_t longest_escape = 6;
  constexpr std::string_view hex = "0123456789abcdef";
  raw('"');
  while (!text.empty()) {
    // Room for the worst case is made once for each block, and not for each byte.
    std::string_view block = text.substr(0, 256);
    text.remove_prefix(block.size());
    const std::size_t start = buffer_.size();
    buffer_.resize(start + (block.size() * longest_escape));
    char* out = buffer_.data() + start;
    while (!block.empty()) {
      if (block.size() >= word_bytes) {
        const std::size_t plain = plain_bytes_in_word(block.data());
        std::memcpy(out, block.data(), word_bytes);
        out += plain;
        block.remove_prefix(plain);
        if (plain == word_bytes) continue;
      }
      const auto byte = static_cast<unsigned char>(block.front());
      const char shown = byte < letters.size() ? letters[byte] : block.front();
      block.remove_prefix(1);
      if (needs_escape(byte)) *out++ = '\\';
      *out++ = shown;
      if (byte < letters.size() && shown == 'u')
        out = std::ranges::copy(std::array{'0', '0', hex[byte / 16], hex[byte % 16]}, out).out;
    }
    buffer_.resize(out - buffer_.data());
  }
  raw('"');
}

JsonWriter& JsonWriter::quoted(std::string_view text) {
  escape(text, own_letters);
  return *this;
}

/// The library decodes and copies a string byte by byte, which is most of what printing costs.
void JsonWriter::any_text(const std::string& text) {
  if (is_utf8(text)) return escape(text, library_letters);
  raw(printed_by_library(text));
}

JsonWriter& JsonWriter::value(const Json& json) {
  if (json.is_string()) {
    any_text(json.get_ref<const std::string&>());
    return *this;
  }
  if (json.is_object()) {
    raw('{');
    for (const auto& [key, child] : json.get_ref<const Json::object_t&>()) {
      any_text(key);
      raw(':').value(child).raw(',');
    }
    return close('}');
  }
  if (json.is_array()) {
    raw('[');
    for (const Json& child : json.get_ref<const Json::array_t&>()) value(child).raw(',');
    return close(']');
  }
  if (json.is_number_unsigned()) return number(json.get<std::uint64_t>());
  if (json.is_number_integer()) return number(json.get<std::int64_t>());
  if (json.is_boolean()) return raw(json.get<bool>() ? "true" : "false");
  return json.is_null() ? raw("null") : raw(printed_by_library(json));
}

}  // namespace tine
