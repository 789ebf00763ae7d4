#include "tools/mcp/schema.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "protocols/json.hpp"

namespace tine::mcp {
namespace {

// Written-out references can grow exponentially, and a trace reads JSON only to some depth.
constexpr int max_nodes = 4000;
constexpr int max_depth = 16;
constexpr int max_value_depth = 8;
constexpr std::size_t max_reference_chain = 32;

constexpr std::array<std::string_view, 7> type_names{"array",  "boolean", "integer", "null",
                                                     "number", "object",  "string"};

bool is_type(const Json& name) {
  return name.is_string() && std::ranges::count(type_names, name.get<std::string>()) > 0;
}

bool is_shallow(const Json& value, int room = max_value_depth) {
  if (!value.is_structured()) return true;
  return room > 0 && std::all_of(value.begin(), value.end(),
                                 [room](const Json& inner) { return is_shallow(inner, room - 1); });
}

bool is_list_of(const Json& list, bool (*fits)(const Json&)) {
  return list.is_array() && !list.empty() && std::all_of(list.begin(), list.end(), fits);
}

void add_note(Json& schema, const std::string& note) {
  const std::string description = text_member(schema, "description");
  schema["description"] = description.empty() ? note : fmt::format("{} ({})", description, note);
}

/// The keywords that hold no schemas.
Json plain_keywords(const Json& schema) {
  Json out = Json::object();
  const auto copy = [&](std::initializer_list<const char*> keys, bool (*fits)(const Json&)) {
    for (const char* key : keys) {
      if (schema.contains(key) && fits(schema[key])) out[key] = schema[key];
    }
  };
  copy({"type"}, [](const Json& v) { return is_type(v) || is_list_of(v, is_type); });
  copy({"title", "description"}, [](const Json& v) { return v.is_string(); });
  copy({"default", "examples", "const"}, [](const Json& v) { return is_shallow(v); });
  copy({"enum"}, [](const Json& v) { return v.is_array() && !v.empty() && is_shallow(v); });
  copy({"required"}, [](const Json& v) {
    return is_list_of(v, [](const Json& name) { return name.is_string(); });
  });
  copy({"uniqueItems"}, [](const Json& v) { return v.is_boolean(); });
  copy({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"},
       [](const Json& v) { return v.is_number(); });
  copy({"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"},
       [](const Json& v) { return v.is_number_integer() && v >= 0 && v <= INT32_MAX; });
  // The validator's regular expressions are another dialect and overflow the stack on long text,
  // its formats are stricter than most servers', and its multiples of 0.01 suffer from rounding.
  for (const char* key : {"format", "pattern", "multipleOf"}) {
    const Json& value = member(schema, key);
    if (value.is_string()) add_note(out, fmt::format("{}: {}", key, value.get<std::string>()));
    if (value.is_number()) add_note(out, fmt::format("{}: {}", key, dump_json(value)));
  }
  // OpenAPI's way to allow null.
  if (member(schema, "nullable") == true && is_type(member(out, "type")) && out["type"] != "null") {
    out["type"] = Json::array({out["type"], "null"});
    if (out.contains("enum")) out["enum"].push_back(nullptr);
  }
  return out;
}

class Rewriter {
 public:
  explicit Rewriter(const Json& root) : root_(root), open_{&root} {}

  Json rewrite(const Json& schema, int depth) {
    if (!schema.is_object()) return Json::object();
    Json out = plain_keywords(schema);
    if (++nodes_ > max_nodes || depth > max_depth) return out;
    rewrite_members(schema, out, depth + 1);
    rewrite_elements(schema, out, depth + 1);
    // Once loosened, two branches of a oneOf might both match.
    for (const char* key : {"oneOf", "anyOf"})
      rewrite_list(member(schema, key), out, "anyOf", depth + 1);
    rewrite_list(member(schema, "allOf"), out, "allOf", depth + 1);
    if (!schema.contains("$ref")) return out;
    Json target = follow(text_member(schema, "$ref"), depth);
    if (out.contains("properties")) target.erase("additionalProperties");
    target.update(out, /*merge_objects=*/true);
    return target;
  }

 private:
  void rewrite_members(const Json& schema, Json& out, int depth) {
    if (const Json& properties = member(schema, "properties"); properties.is_object()) {
      Json& rewritten = out["properties"] = Json::object();
      for (const auto& [name, inner] : properties.items()) rewritten[name] = rewrite(inner, depth);
    }
    const Json& others = member(schema, "additionalProperties");
    if (others.is_null() || schema.contains("patternProperties")) return;
    out["additionalProperties"] = others.is_boolean() ? others : rewrite(others, depth);
  }

  void rewrite_elements(const Json& schema, Json& out, int depth) {
    const Json& items = member(schema, "items");
    const Json& tuple = items.is_array() ? items : member(schema, "prefixItems");
    rewrite_list(tuple, out, "prefixItems", depth);
    // Some providers refuse an array without `items`.
    const Json& type = member(out, "type");
    if (!items.is_null() || std::count(type.begin(), type.end(), "array") > 0)
      out["items"] = tuple.is_array() ? Json::object() : rewrite(items, depth);
  }

  void rewrite_list(const Json& list, Json& out, const char* key, int depth) {
    if (!list.is_array() || list.empty()) return;
    Json& rewritten = out[key] = Json::array();
    for (const Json& inner : list) rewritten.push_back(rewrite(inner, depth));
  }

  /// Null for one that leads outside the schema or nowhere.
  const Json* find(const std::string& reference) const {
    if (!reference.starts_with('#')) return nullptr;
    try {
      return &root_.at(Json::json_pointer(reference.substr(1)));
    } catch (const Json::exception&) {
      return nullptr;
    }
  }

  Json follow(const std::string& reference, int depth) {
    const Json* target = find(reference);
    if (target == nullptr || !target->is_object()) return Json::object();
    if (std::ranges::count(open_, target) > 0 || open_.size() > max_reference_chain) {
      Json cut = plain_keywords(*target);
      add_note(cut, "recursive: of the same shape as the one that holds it");
      return cut;
    }
    open_.push_back(target);
    Json rewritten = rewrite(*target, depth);
    open_.pop_back();
    return rewritten;
  }

  const Json& root_;
  std::vector<const Json*> open_;
  int nodes_ = 0;
};

/// Providers want a plain object at the top, so the branches there only lend it their properties.
void flatten(Json& schema) {
  if (!schema.contains("properties")) schema["properties"] = Json::object();
  for (const char* key : {"allOf", "anyOf"}) {
    Json branches = member(schema, key);
    schema.erase(key);
    Json offered = Json::object();
    for (Json& branch : branches) {
      flatten(branch);
      for (const auto& [name, inner] : branch["properties"].items()) {
        Json& choices = offered[name];
        if (std::count(choices.begin(), choices.end(), inner) == 0) choices.push_back(inner);
      }
    }
    for (const auto& [name, choices] : offered.items())
      schema["properties"].emplace(name,
                                   choices.size() == 1 ? choices[0] : Json{{"anyOf", choices}});
  }
}

}  // namespace

Json portable_schema(const Json& schema) {
  Json out = Rewriter(schema).rewrite(schema, 0);
  flatten(out);
  for (const char* key : {"enum", "const", "title"}) out.erase(key);
  out["type"] = "object";
  return out;
}

}  // namespace tine::mcp
