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

/// Copies bytes up to the first that needs an escape, eight at a time. It may write past them.
void copy_plain(const char*& in, const char* end, char*& out) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  const auto below = [](std::uint64_t word, std::uint64_t limit) {
    return (word - (ones * limit)) & ~word & (ones * 0x80);
  };
  for (std::uint64_t word = 0; end - in >= 8; in += 8, out += 8) {
    std::memcpy(&word, in, 8);
    std::memcpy(out, &word, 8);
    boost::endian::little_to_native_inplace(word);
    const std::uint64_t found =
        below(word, 0x20) | below(word ^ (ones * '"'), 1) | below(word ^ (ones * '\\'), 1);
    if (found == 0) continue;
    in += std::countr_zero(found) / 8;
    out += std::countr_zero(found) / 8;
    return;
  }
  while (in < end && static_cast<unsigned char>(*in) >= 0x20 && *in != '"' && *in != '\\')
    *out++ = *in++;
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
    const std::string_view block = text.substr(0, 256);
    text.remove_prefix(block.size());
    const std::size_t start = buffer_.size();
    buffer_.resize(start + (block.size() * longest_escape));
    char* out = buffer_.data() + start;
    for (const char* in = block.data(), *end = in + block.size();;) {
      copy_plain(in, end, out);
      if (in == end) break;
      const auto byte = static_cast<unsigned char>(*in++);
      const char letter = byte < letters.size() ? letters[byte] : static_cast<char>(byte);
      *out++ = '\\';
      *out++ = letter;
      if (letter == 'u')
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
