#include "protocols/json.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "protocols/text.hpp"

namespace tine {
namespace {

const Json& null_json() {
  static const Json null;
  return null;
}

bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      if (++depth > max_json_depth) return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

/// The letter that follows the backslash, or 0 for a byte that stands for itself.
constexpr std::array<char, 256> escapes = [] {
  std::array<char, 256> table{};
  for (std::size_t byte = 0; byte < 0x20; ++byte) table[byte] = 'u';
  table['"'] = '"';
  table['\\'] = '\\';
  table['\n'] = 'n';
  table['\r'] = 'r';
  table['\t'] = 't';
  return table;
}();

/// How many of the first bytes stand for themselves. It looks at eight at a time.
std::size_t plain_bytes(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  const auto has_byte_below = [](std::uint64_t word, std::uint64_t limit) {
    return ((word - (ones * limit)) & ~word & (ones * 0x80)) != 0;
  };
  std::size_t count = 0;
  for (std::uint64_t word = 0; count + sizeof word <= text.size(); count += sizeof word) {
    std::memcpy(&word, text.data() + count, sizeof word);
    if (has_byte_below(word, 0x20) || has_byte_below(word ^ (ones * '"'), 1) ||
        has_byte_below(word ^ (ones * '\\'), 1))
      break;
  }
  while (count < text.size() && escapes[static_cast<unsigned char>(text[count])] == 0) ++count;
  return count;
}

std::string dump_by_library(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The library decodes and copies a string byte by byte, which is most of what printing costs.
void append_text(std::string& out, const std::string& text) {
  const bool prints_alike =
      is_utf8(text) && text.find('\b') == std::string::npos && text.find('\f') == std::string::npos;
  if (prints_alike) return append_json_string(out, text);
  out += dump_by_library(text);
}

void append_json(std::string& out, const Json& json) {
  if (json.is_string()) return append_text(out, json.get_ref<const std::string&>());
  if (json.is_number_unsigned()) {
    out += fmt::format_int(json.get<std::uint64_t>()).c_str();
  } else if (json.is_number_integer()) {
    out += fmt::format_int(json.get<std::int64_t>()).c_str();
  } else if (!json.is_structured() || json.empty()) {
    out += dump_by_library(json);
  } else {
    out += json.is_object() ? '{' : '[';
    for (auto child = json.begin(); child != json.end(); ++child) {
      if (json.is_object()) append_text(out, child.key());
      if (json.is_object()) out += ':';
      append_json(out, *child);
      out += ',';
    }
    out.back() = json.is_object() ? '}' : ']';
  }
}

}  // namespace

Value::Value(Json json) {
  if (json.is_null()) return;
  std::string text = dump_json(json);
  content_ = std::make_shared<const Content>(Content{std::move(json), std::move(text)});
}

const Value::Content& Value::content() const {
  static const Content null{nullptr, "null"};
  return content_ ? *content_ : null;
}

std::optional<Json> parse_json(std::string_view text) {
  if (nests_too_deeply(text)) return std::nullopt;
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) return std::nullopt;
  return std::optional<Json>(std::in_place, std::move(json));
}

Json find_json_object(std::string_view reply) {
  const std::size_t open = reply.find('{');
  const std::size_t close = reply.rfind('}');
  if (close == std::string_view::npos || open > close) return nullptr;
  return parse_json(reply.substr(open, close - open + 1)).value_or(nullptr);
}

std::string dump_json(const Json& json) {
  std::string out;
  append_json(out, json);
  return out;
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (std::size_t plain = 0; (plain = plain_bytes(text)) < text.size();) {
    const auto byte = static_cast<unsigned char>(text[plain]);
    (out.append(text.substr(0, plain)) += '\\') += escapes[byte];
    if (escapes[byte] == 'u') fmt::format_to(std::back_inserter(out), "{:04x}", byte);
    text.remove_prefix(plain + 1);
  }
  out.append(text) += '"';
}

bool tidy_arguments(Json& json) {
  constexpr double largest_exact = 1e15;
  if (const auto* number = json.get_ptr<double*>()) {
    if (std::abs(*number) > largest_exact || std::trunc(*number) != *number) return false;
    json = static_cast<std::int64_t>(*number);
    return true;
  }
  if (!json.is_structured()) return false;
  bool changed = false;
  for (auto child = json.begin(); child != json.end();) {
    const bool drop = json.is_object() && child->is_null();
    changed = drop || tidy_arguments(*child) || changed;
    child = drop ? json.erase(child) : std::next(child);
  }
  return changed;
}

void keep_fields(Json& json, const std::vector<std::string>& paths) {
  if (json.is_string()) {
    auto inner = parse_json(json.get_ref<const std::string&>());
    if (inner && inner->is_structured()) json = std::move(*inner);
  }
  if (json.is_array()) {
    for (Json& element : json) keep_fields(element, paths);
  }
  for (auto child = json.begin(); json.is_object() && child != json.end();) {
    bool is_whole = false;
    std::vector<std::string> below;
    for (const std::string& path : paths) {
      is_whole = is_whole || path == child.key();
      if (path.starts_with(child.key() + '.')) below.push_back(path.substr(child.key().size() + 1));
    }
    if (!is_whole && !below.empty()) keep_fields(*child, below);
    child = is_whole || !below.empty() ? std::next(child) : json.erase(child);
  }
}

const Json& member(const Json& object, std::string_view key) {
  if (!object.is_object()) return null_json();
  const auto found = object.find(key);
  return found == object.end() ? null_json() : *found;
}

std::string text_member(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : std::string();
}

}  // namespace tine
