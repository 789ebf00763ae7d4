#include "agents/schema_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/machines/schema.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"

namespace tine::agents {
namespace {

/// A validator passes over a keyword that it does not know, and so over a misspelt one.
void check_keywords(const Node& schema) {
  const std::vector<std::string> keywords{"$comment",
                                          "$defs",
                                          "$id",
                                          "$ref",
                                          "$schema",
                                          "additionalProperties",
                                          "allOf",
                                          "anyOf",
                                          "const",
                                          "contains",
                                          "default",
                                          "definitions",
                                          "dependencies",
                                          "description",
                                          "else",
                                          "enum",
                                          "examples",
                                          "exclusiveMaximum",
                                          "exclusiveMinimum",
                                          "format",
                                          "if",
                                          "items",
                                          "maxItems",
                                          "maxLength",
                                          "maxProperties",
                                          "maximum",
                                          "minItems",
                                          "minLength",
                                          "minProperties",
                                          "minimum",
                                          "multipleOf",
                                          "not",
                                          "oneOf",
                                          "pattern",
                                          "patternProperties",
                                          "properties",
                                          "propertyNames",
                                          "required",
                                          "then",
                                          "title",
                                          "type",
                                          "uniqueItems"};
  if (schema.is_text()) return;
  for (const Node& entry : schema.entries()) {
    if (std::ranges::count(keywords, entry.key()) == 0) {
      entry.fail(fmt::format("there is no key {}; {}", one_line(entry.path()),
                             suggest_nearest(entry.key(), keywords)));
    }
    if (entry.key() == "items") check_keywords(entry);
    if (entry.key() != "properties" && entry.key() != "$defs") continue;
    for (const Node& property : entry.entries()) check_keywords(property);
  }
}

}  // namespace

void read_schema(const Node& node, Json& schema) {
  node.store(schema);
  if (!schema.is_object())
    node.fail(node.path() + " must be a JSON Schema with a type, such as {type: object}");
  check_keywords(node);
  try {
    const Schema compiled(schema);
  } catch (const std::exception& cause) {
    node.fail(fmt::format("{} is no JSON Schema: {}", node.path(), one_line(cause.what())));
  }
}

}  // namespace tine::agents
