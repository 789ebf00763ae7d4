#include "tine/typed.hpp"

#include <doctest/doctest.h>

#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

struct Shelf {
  std::string room;
  std::uint8_t level = 0;
  void describe(Fields& field) {
    field("room", room);
    field("level", level);
  }
};

struct Wanted {
  std::string title;
  int copies = 2;
  std::optional<double> price;
  std::vector<Shelf> shelves;
  std::map<std::string, bool> flags;
  void describe(Fields& field) {
    field("title", title, "As printed");
    field.optional("copies", copies, "", {{"maximum", 5}});
    field("price", price);
    field.optional("shelves", shelves);
    field.optional("flags", flags);
  }
};

struct Branching {
  std::vector<Branching> parts;
  void describe(Fields& field) { field("parts", parts); }
};

/// What the model reads of each of its calls of `tool`.
std::vector<Json> results_of(Tool tool, const std::vector<Json>& arguments) {
  std::vector<ToolCall> list;
  list.reserve(arguments.size());
  for (const Json& one : arguments) list.push_back({"", tool.name, one.dump()});
  Rig rig([&](const MockRequest& request) {
    return request.history.size() == 1 ? calls(list) : says("done");
  });
  rig.runtime({.prompt = "Order.", .tools = {std::move(tool)}}).run({"go"});
  return results_in(rig.requests().back().history);
}

}  // namespace

TEST_CASE("a struct gives its schema") {
  CHECK(schema_of<Wanted>() ==
        Json::parse(R"({"type": "object", "required": ["title"], "properties": {
    "title": {"type": "string", "description": "As printed"},
    "copies": {"type": "integer", "maximum": 5},
    "price": {"type": "number"},
    "shelves": {"type": "array", "items": {"type": "object", "required": ["room", "level"],
      "properties": {"room": {"type": "string"}, "level": {"type": "integer", "minimum": 0}}}},
    "flags": {"type": "object", "additionalProperties": {"type": "boolean"}}}})"));
  CHECK(contains(thrown_by(schema_of<Branching>), "holds itself"));
}

TEST_CASE("a typed tool gets its struct, and never a value that does not fit") {
  const Json whole = Json::parse(R"({"title": "Emma", "copies": 1, "price": 9.5,
                                     "shelves": [{"room": "a", "level": 3}], "flags": {"new": true}})");
  const auto results =
      results_of(typed_tool("order", "Orders.", [](const Wanted& wanted) { return wanted; }),
                 {whole,
                  {{"title", "Emma"}},
                  {{"title", "Emma"}, {"copies", 6}},
                  Json::parse(R"({"title": "Emma", "shelves": [{"room": "a", "level": 256}]})")});
  REQUIRE(results.size() == 4);
  CHECK(results[0] == whole);
  CHECK(results[1] == Json::parse(R"({"title": "Emma", "copies": 2, "shelves": [], "flags": {}})"));
  CHECK(contains(results[2]["error"].dump(), "copies"));
  CHECK(results[3]["error"]["message"] == "shelves: level: expected a whole number from 0 to 255");
}

TEST_CASE("a typed tool may take the context, and return nothing") {
  std::string request;
  const auto note = [&](const Shelf& shelf, const ToolContext& context) {
    request = context.request + shelf.room;
  };
  results_of(typed_tool("note", "Notes.", note), {{{"room", "!"}, {"level", 1}}});
  CHECK(request == "go!");
}

}  // namespace tine::test
