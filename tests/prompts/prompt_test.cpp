#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tine/yaml.hpp"

namespace tine::test {

TEST_CASE("blocks render in the file's order") {
  CHECK(yaml_to_prompt("blocks:\n  role: |\n    Be brief.\n  aims: Help.\n") ==
        "<role>\nBe brief.\n</role>\n\n<aims>\nHelp.\n</aims>");
}

TEST_CASE("a malformed prompt file names the cause") {
  CHECK(contains(thrown_by([] { yaml_to_prompt("role: x"); }), "`blocks`"));
  CHECK(contains(thrown_by([] { yaml_to_prompt("blocks:\n  role:\n"); }), "role has no text"));
  CHECK(contains(thrown_by([] { yaml_to_prompt("a: 1\nb: [\n"); }), "line 3"));
}

TEST_CASE("YAML scalars keep their type unless they are quoted") {
  CHECK(yaml_to_json(R"({a: 1, b: "1", c: true, d: [x, 1.5]})") ==
        Json::parse(R"({"a": 1, "b": "1", "c": true, "d": ["x", 1.5]})"));
  CHECK(contains(thrown_by([] { yaml_to_json("&a [*a]"); }), "too deeply"));
}

TEST_CASE("a YAML value keeps its order, its spelling and its line") {
  const Yaml file = parse_yaml("b: 1.50\na:\n  - 'x'\nb: 2\n");
  REQUIRE(file.entries.size() == 3);
  CHECK(file.entries[1].key.text == "a");
  CHECK(file["b"].text == "1.50");
  CHECK(file["a"].elements.at(0).line == 3);
  CHECK(file["a"].elements.at(0).is_quoted);
  CHECK(file["absent"]["too"].kind == Yaml::Kind::nothing);
}

TEST_CASE("aliases cannot blow up a short file") {
  std::string yaml = "a: &a [x, x, x, x]\n";
  for (char name = 'b'; name <= 'z'; ++name)
    yaml += fmt::format("{0}: &{0} [*{1}, *{1}, *{1}]\n", name, static_cast<char>(name - 1));
  CHECK(contains(thrown_by([&] { parse_yaml(yaml); }), "aliases repeat too much"));
}

}  // namespace tine::test
