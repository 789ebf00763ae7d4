#include "protocols/tags.hpp"

#include <cctype>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

/// "<300" and "a < b" stay readable; "<|" starts the control tokens of many chat templates.
bool could_start_tag(std::string_view after) {
  const std::size_t first = after.find_first_not_of(' ');
  if (first == std::string_view::npos) return false;
  if (after[first] == '/') return true;
  return after[0] == '|' || after.starts_with("｜") ||
         std::isalpha(static_cast<unsigned char>(after[0])) != 0;
}

std::string escape_tags(std::string_view text, std::string_view escape) {
  std::string out;
  for (std::size_t at = 0; (at = text.find('<')) != std::string_view::npos;) {
    out += text.substr(0, at);
    text.remove_prefix(at + 1);
    out += could_start_tag(text) ? escape : "<";
  }
  return out.append(text);
}

}  // namespace

std::string escape_tags_in_json(std::string json) {
  if (json.find('<') == std::string::npos) return json;
  return escape_tags(json, "\\u003c");
}

std::size_t result_size(const Json& result) {
  return escape_tags_in_json(dump_json(result)).size();
}

std::string escape_tags_in_text(std::string_view text) {
  return escape_tags(text, "&lt;");
}

std::string unescape_tags_in_text(std::string_view text) {
  constexpr std::string_view escape = "&lt;";
  std::string out;
  for (std::size_t at = 0; (at = text.find(escape)) != std::string_view::npos;) {
    out += text.substr(0, at);
    text.remove_prefix(at + escape.size());
    out += could_start_tag(text) ? "<" : escape;
  }
  return out.append(text);
}

std::string tagged(std::string_view name, std::string json) {
  return fmt::format("<{0}>{1}</{0}>", name, escape_tags_in_json(std::move(json)));
}

std::optional<Json> read_tag(std::string_view message, std::string_view name) {
  const std::string opening = fmt::format("<{}>", name);
  const std::size_t start = message.find(opening);
  if (start == std::string_view::npos) return std::nullopt;
  message.remove_prefix(start + opening.size());
  return parse_json(message.substr(0, message.find(fmt::format("</{}>", name))));
}

bool starts_with_tag(std::string_view text) {
  return text.starts_with('<') && could_start_tag(text.substr(1));
}

std::string words_after_tags(std::string_view message) {
  while (starts_with_tag(message)) {
    const std::size_t end = message.find('\n');
    message.remove_prefix(end == std::string_view::npos ? message.size() : end + 1);
  }
  return unescape_tags_in_text(message);
}

}  // namespace tine
