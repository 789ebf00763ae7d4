#include "shop/import/json_rows.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "shop/import/cell_text.hpp"

namespace tine::shop {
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

/// The arrays of objects in an object that is no item itself, at any depth.
std::vector<std::string_view> wrapped_arrays(std::string_view object, const ReadOptions& options) {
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
  const Columns own(keys, options.columns);
  if (own.has(Field::title) && (own.has(Field::price) || named_arrays.empty())) return {};
  return named_arrays.empty() ? arrays : named_arrays;
}

class JsonReader {
 public:
  JsonReader(std::string_view text, const Pass& pass)
      : counted_(text.begin()), pass_(pass), rows_(pass) {}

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
          pass_.report.fail(fmt::format("line {}: the JSON that starts here is cut off or broken",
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
    if (!object || !object->is_object()) return rows_.skip(line, "not a whole JSON object");
    add_product(std::move(*object), line);
  }

  void add_product(Json object, std::size_t line) {
    // A category that holds its products.
    for (const char* key : {"products", "items"}) {
      const Json& list = member(object, key);
      if (!list.is_array() || object.contains("price") ||
          !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_object)))
        continue;
      for (const Json& product : list) add_product(product, line);
      return;
    }
    const Json variants = member(object, "variants");
    if (!variants.is_array() || variants.empty() || !variants.front().contains("price"))
      return add_object(object, line);
    // As in Shopify's products.json.
    for (const char* key : {"variants", "handle", "id", "sku"}) object.erase(key);
    for (Json variant : variants) {
      if (!variant.is_object()) continue;
      if (!variant.contains("option1 value"))
        variant["option1 value"] = variant.value("title", variant.value("name", Json()));
      for (const char* key : {"title", "name", "product_id"}) variant.erase(key);
      Json whole = object;
      whole.update(variant);
      add_object(whole, line);
    }
  }

  void add_object(const Json& object, std::size_t line) {
    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const auto& [key, value] : object.items()) {
      names.push_back(key);
      cells.push_back(json_cell(value));
      if (!value.is_object()) continue;
      // For --map, and for names such as "price.currency".
      for (const auto& [inner, part] : value.items()) {
        names.push_back(fmt::format("{}.{}", key, inner));
        cells.push_back(json_cell(part));
      }
    }
    rows_.add(names, cells, line);
  }

  const char* counted_;
  std::size_t line_ = 1;
  const Pass& pass_;
  NamedRows rows_;
};

}  // namespace

bool is_json(std::string_view text) {
  text = skip_remarks(text);
  if (!text.starts_with('[')) return text.starts_with('{');
  text = skip_remarks(text.substr(1));
  return text.starts_with('{') || text.starts_with('[') || text.starts_with(']');
}

void read_json(std::string_view text, const Pass& pass) {
  JsonReader reader(text, pass);
  const std::string_view start = skip_remarks(text);
  const std::size_t size = value_size(start);
  const bool is_one_value = size != std::string::npos && skip_remarks(start.substr(size)).empty();
  const std::size_t first_line = start.find('\n');
  const bool has_object_a_line =
      start.starts_with('{') && !is_one_value &&
      (size <= first_line ||
       (first_line != std::string::npos && start.substr(first_line).starts_with("\n{\"")));
  pass.report.format = has_object_a_line ? "JSON Lines" : "JSON";
  if (has_object_a_line) return reader.read_lines(start);
  if (size == std::string::npos)
    pass.report.fail("is JSON that is cut off or has an unclosed bracket or quote");
  const auto lists = is_one_value && start.starts_with('{')
                         ? wrapped_arrays(start.substr(0, size), pass.options)
                         : std::vector<std::string_view>();
  for (const std::string_view list : lists) reader.read_values(list);
  if (lists.empty()) reader.read_values(start);
}

}  // namespace tine::shop
