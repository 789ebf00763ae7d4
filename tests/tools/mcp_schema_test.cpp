#include <doctest/doctest.h>

#include "actors/machines/rulebook.hpp"
#include "protocols/json.hpp"
#include "tests/support/checks.hpp"
#include "tools/mcp/schema.hpp"

namespace tine::test {
namespace {

/// A server's schema, as the runtime's validator reads it.
class Checked {
 public:
  explicit Checked(const Json& original)
      : schema(mcp::portable_schema(original)),
        rules_({.prefix = {.tools = {{"t", "", schema}}}, .policy = {.tools = {{"t"}}}}) {}

  bool accepts(const std::string& arguments) const {
    const Json given = Json::parse(arguments);
    Json mended = given;
    return !rules_.conform(rules_.policy().tools.front(), mended) && mended == given;
  }

  Json schema;

 private:
  Rulebook rules_;
};

}  // namespace

TEST_CASE("references and optional members are still checked") {
  const Checked checked(Json::parse(R"({
      "$schema": "https://json-schema.org/draft/2020-12/schema",
      "$defs": {"Colour": {"enum": ["red"]},
                "Box": {"type": "object", "required": ["colour"], "additionalProperties": false,
                        "properties": {"colour": {"$ref": "#/$defs/Colour", "description": "Outside."}}}},
      "properties": {"box": {"anyOf": [{"$ref": "#/$defs/Box"}, {"type": "null"}]},
                     "id": {"type": "integer", "exclusiveMinimum": 0}}})"));
  CHECK(checked.accepts(R"({"box": {"colour": "red"}, "id": 1})"));
  CHECK(checked.accepts(R"({"box": null})"));
  CHECK(!checked.accepts(R"({"box": {"colour": "blue"}})"));
  CHECK(!checked.accepts(R"({"box": {"colour": "red", "size": 1}})"));
  CHECK(!checked.accepts(R"({"id": 0})"));
  CHECK(contains(checked.schema.dump(), "Outside."));
  CHECK(!contains(checked.schema.dump(), "$"));
}

TEST_CASE("what the validator would misread is left to the server") {
  const Checked checked(Json::parse(R"({"properties": {
      "when": {"anyOf": [{"type": "string", "format": "date-time"}, {"type": "array"}]},
      "word": {"type": "string", "pattern": "(?<=a)\\p{L}+"},
      "price": {"type": "number", "multipleOf": 0.01, "minimum": 0, "exclusiveMinimum": true},
      "pair": {"type": "array", "prefixItems": [{"type": "string"}], "items": false},
      "tags": {"patternProperties": {"^x": {}}, "additionalProperties": false, "required": true},
      "either": {"oneOf": [{"pattern": "^a"}, {"pattern": "^b"}]},
      "maybe": {"type": "string", "nullable": true},
      "odd": {"type": "text", "maxLength": -1, "title": 5},
      "far": {"$ref": "other.json"}, "lost": {"$ref": "#/$defs/None"}}})"));
  CHECK(checked.accepts(R"({"when": "2026-01-31T09:30:00", "word": "aé", "price": 1234.56,
      "pair": ["a"], "tags": {"x1": 1}, "either": "a", "maybe": null, "odd": 1, "far": 1, "lost": 1})"));
  CHECK(checked.accepts(R"({"when": [1]})"));
  CHECK(!checked.accepts(R"({"word": 1})"));
  CHECK(checked.schema["properties"]["word"]["description"] == "pattern: (?<=a)\\p{L}+");
}

TEST_CASE("the top is always a plain object, and recursion ends") {
  const Checked tree(Json::parse(R"({"$ref": "#/$defs/Node", "$defs": {
      "Loop": {"anyOf": [{"$ref": "#/$defs/Loop"}]},
      "Node": {"type": "object", "properties": {"loop": {"$ref": "#/$defs/Loop"},
               "children": {"type": "array", "items": {"$ref": "#/$defs/Node"}}}}}})"));
  CHECK(tree.accepts(R"({"loop": 1, "children": [{"children": [{}]}]})"));
  CHECK(!tree.accepts(R"({"children": [1]})"));

  const Checked choice(Json::parse(R"({"oneOf": [{"properties": {"kind": {"const": "a"}}},
                                                 {"properties": {"kind": {"const": "b"}}}]})"));
  CHECK(!choice.schema.contains("anyOf"));
  CHECK(choice.accepts(R"({"kind": "b"})"));
  CHECK(!choice.accepts(R"({"kind": "c"})"));
  CHECK(Checked(Json()).schema.dump() == R"({"properties":{},"type":"object"})");
}

TEST_CASE("references that double at each level stay within what a trace holds") {
  Json schema{{"$ref", "#/$defs/0"}};
  for (int level = 0; level < 60; ++level) {
    const Json next{{"$ref", "#/$defs/" + std::to_string(level + 1)}};
    schema["$defs"][std::to_string(level)] = {{"properties", {{"a", next}, {"b", next}}}};
  }
  const std::string text = mcp::portable_schema(schema).dump();
  CHECK(text.size() < 200'000);
  CHECK(parse_json(text).has_value());
}

}  // namespace tine::test
