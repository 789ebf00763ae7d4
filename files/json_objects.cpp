#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "tine/readers.hpp"

namespace tine {
namespace {

/// A comment or a Markdown fence, as pasted JSON often has.
bool is_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

/// `text` from its first line that is neither empty nor a remark.
std::string_view skip_remarks(std::string_view text) {
  text = trim(text);
  while (is_remark(text)) text = trim(text.substr(std::min(text.find('\n'), text.size())));
  return text;
}

/// The length of the string, object or array that starts `text`; std::string::npos if it does not
/// end. A large file is cut up this way, because it would not fit into memory as one document.
std::size_t value_size(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string && c == '\\') {
      ++at;
    } else if (c == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    }
    if (depth == 0 && !in_string) return at + 1;
  }
  return std::string::npos;
}

/// The arrays of objects in an object that is no row itself, at any depth.
std::vector<std::string_view> wrapped_arrays(std::string_view object, const IsRow& is_row) {
  constexpr std::array list_names{"\"products\"", "\"items\"", "\"data\"", "\"results\"",
                                  "\"offers\""};
  std::vector<std::string_view> arrays;
  std::vector<std::string_view> named_arrays;
  std::string_view key;
  std::vector<std::string> keys;
  for (std::size_t at = 1; (at = object.find_first_of("\"[", at)) != std::string::npos;) {
    const std::string_view value = object.substr(at, value_size(object.substr(at)));
    at += value.size();
    if (value.starts_with('"')) {
      if (!trim(object.substr(at, 8)).starts_with(':')) continue;
      key = value;
      if (keys.size() < 1000) keys.emplace_back(value.substr(1, value.size() - 2));
    } else if (trim(value.substr(1)).starts_with('{')) {
      (std::ranges::count(list_names, key) > 0 ? named_arrays : arrays).push_back(value);
    }
  }
  if (is_row(keys, !named_arrays.empty())) return {};
  return named_arrays.empty() ? arrays : named_arrays;
}

class JsonReader {
 public:
  JsonReader(std::string_view text, const FileReport& report,
             const std::function<void(Json, std::size_t)>& use)
      : counted_(text.begin()), report_(report), use_(use) {}

  void read_lines(std::string_view text) {
    while (!(text = skip_remarks(text)).empty()) {
      const std::string_view line = trim(text.substr(0, text.find('\n')));
      add(line.ends_with(',') ? line.substr(0, line.size() - 1) : line);
      text.remove_prefix(line.size());
    }
  }

  /// Objects that follow each other, in an array or not.
  void read_values(std::string_view text) {
    while (!(text = skip_remarks(text)).empty()) {
      std::size_t size = 1;
      if (std::string_view("[],").find(text.front()) == std::string::npos) {
        const bool is_nested = text.front() == '{' || text.front() == '"';
        size = is_nested ? value_size(text) : std::min(text.find_first_of(",]\n"), text.size());
        if (size == std::string::npos)
          report_.fail(fmt::format("line {}: the JSON that starts here is cut off or broken",
                                   line_of(text)));
        add(text.substr(0, size));
      }
      text.remove_prefix(size);
    }
  }

 private:
  std::size_t line_of(std::string_view part) {
    line_ += std::count(counted_, part.begin(), '\n');
    counted_ = part.data();
    return line_;
  }

  void add(std::string_view text) {
    const std::size_t line = line_of(text);
    std::optional<Json> object = parse_json(text);
    // A comma before the closing brace is a slip of the hand.
    if (const std::string_view members = trim(text.substr(0, text.rfind('}')));
        !object && text.ends_with('}') && members.ends_with(',')) {
      object = parse_json(std::string(members.substr(0, members.size() - 1)) + '}');
    }
    use_(std::move(object).value_or(nullptr), line);
  }

  const char* counted_;
  std::size_t line_ = 1;
  const FileReport& report_;
  const std::function<void(Json, std::size_t)>& use_;
};

}  // namespace

bool is_json(std::string_view text) {
  text = skip_remarks(text);
  if (!text.starts_with('[')) return text.starts_with('{');
  text = skip_remarks(text.substr(1));
  return text.starts_with('{') || text.starts_with('[') || text.starts_with(']');
}

void each_json_object(std::string_view text, const IsRow& is_row, FileReport& report,
                      const std::function<void(Json, std::size_t)>& use) {
  JsonReader reader(text, report, use);
  const std::string_view start = skip_remarks(text);
  const std::size_t size = value_size(start);
  const bool is_one_value = size != std::string::npos && skip_remarks(start.substr(size)).empty();
  const std::size_t first_line = start.find('\n');
  const bool has_object_a_line =
      start.starts_with('{') && !is_one_value &&
      (size <= first_line ||
       (first_line != std::string::npos && start.substr(first_line).starts_with("\n{\"")));
  report.format = has_object_a_line ? "JSON Lines" : "JSON";
  if (has_object_a_line) return reader.read_lines(start);
  if (size == std::string::npos)
    report.fail("is JSON that is cut off or has an unclosed bracket or quote");
  const auto lists = is_one_value && start.starts_with('{')
                         ? wrapped_arrays(start.substr(0, size), is_row)
                         : std::vector<std::string_view>();
  for (const std::string_view list : lists) reader.read_values(list);
  if (lists.empty()) reader.read_values(start);
}

}  // namespace tine
