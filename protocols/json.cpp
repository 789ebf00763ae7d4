#include "protocols/json.hpp"

#include <mutex>

#include "protocols/json_writer.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

const Json& null_json() {
  static const Json null;
  return null;
}

struct Brackets {
  bool nest_too_deeply = false;
  std::size_t first_closed =
      0;  ///< Just past the bracket that closes the first one; 0 if none does.
};

/// It stops there, since a parser refuses whatever follows.
Brackets scan_brackets(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      if (++depth > max_json_depth) return {.nest_too_deeply = true};
    } else if ((c == ']' || c == '}') && --depth == 0) {
      return {.first_closed = i + 1};
    }
  }
  return {};
}

}  // namespace

struct Value::Content {
  std::string text;
  bool is_unparsed = false;
  mutable Json json;
  mutable std::once_flag parsed;
  std::shared_ptr<const std::string> shared_text;  ///< If set, it stands in for `text`.
};

Value::Value(Json json) {
  if (json.is_null()) return;
  std::string text = dump_json(json);
  content_ = std::make_shared<const Content>(std::move(text), false, std::move(json));
}

Value unparsed_value(std::string text) {
  Value value;
  if (text != "null")
    value.content_ = std::make_shared<const Value::Content>(std::move(text), true);
  return value;
}

Value value_sharing(std::shared_ptr<const std::string> text) {
  const auto content = std::make_shared<Value::Content>("", true);
  content->shared_text = std::move(text);
  Value value;
  value.content_ = content;
  return value;
}

const Json& Value::operator*() const {
  if (!content_) return null_json();
  if (content_->is_unparsed) {
    std::call_once(content_->parsed,
                   [this] { content_->json = parse_json(text()).value_or(nullptr); });
  }
  return content_->json;
}

const std::string& Value::text() const {
  static const std::string null = "null";
  if (!content_) return null;
  return content_->shared_text ? *content_->shared_text : content_->text;
}

std::optional<Json> parse_json(std::string_view text) {
  if (scan_brackets(text).nest_too_deeply) return std::nullopt;
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) return std::nullopt;
  return std::optional<Json>(std::in_place, std::move(json));
}

std::vector<Json> json_in(std::string_view reply) {
  std::vector<Json> found;
  if (auto whole = parse_json(reply)) {
    found.push_back(std::move(*whole));
    return found;
  }
  // Each opening bracket that leads nowhere costs a scan of the rest.
  constexpr int most_misses = 64;
  for (int misses = 0; misses < most_misses;) {
    reply.remove_prefix(std::min(reply.find_first_of("{["), reply.size()));
    if (reply.empty()) break;
    const std::size_t size = scan_brackets(reply).first_closed;
    auto json = parse_json(reply.substr(0, size));
    // A piece of broken JSON must not pass for the whole.
    const bool is_broken = !json && trim(reply.substr(1)).find_first_of("\"'{[0123456789") == 0;
    if (is_broken && size == 0) break;
    reply.remove_prefix(json || is_broken ? size : 1);
    if (json) found.push_back(std::move(*json));
    misses += json ? 0 : 1;
  }
  return found;
}

Json find_json_object(std::string_view reply) {
  const std::size_t open = reply.find('{');
  const std::size_t close = reply.rfind('}');
  if (close == std::string_view::npos || open > close) return nullptr;
  return parse_json(reply.substr(open, close - open + 1)).value_or(nullptr);
}

std::string dump_json(const Json& json) {
  JsonWriter writer;
  return std::string(writer.value(json).view());
}

void append_json_string(std::string& out, std::string_view text) {
  JsonWriter writer;
  out += writer.quoted(text).view();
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

Json moved_schema(Json schema, std::string_view pointer) {
  if (!schema.is_structured()) return schema;
  for (Json& child : schema) child = moved_schema(std::move(child), pointer);
  if (std::string target = text_member(schema, "$ref"); target.starts_with('#'))
    schema["$ref"] = target.insert(1, pointer);
  return schema;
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
