#include "actors/machines/schema.hpp"

#include <doctest/doctest.h>

#include "protocols/json.hpp"

namespace tine::test {
namespace {

/// The mended value, or what is wrong with it.
std::string conformed(const char* schema, const char* given) {
  Json value = Json::parse(given);
  const auto fault = Schema(Json::parse(schema)).conform(value, "it");
  return fault.value_or(dump_json(value));
}

}  // namespace

TEST_CASE("what can only be meant one way is mended") {
  CHECK(conformed(R"({"type":"integer"})", R"(" 5 ")") == "5");
  CHECK(conformed(R"({"type":"integer"})", "5.0") == "5");
  CHECK(conformed(R"({"type":"number"})", R"("2.5")") == "2.5");
  CHECK(conformed(R"({"type":"boolean"})", R"("True")") == "true");
  CHECK(conformed(R"({"type":"object"})", R"("{\"a\":1}")") == R"({"a":1})");
  const char* numbers = R"({"type":"array","items":{"type":"integer"}})";
  CHECK(conformed(numbers, R"("[1, \"2\"]")") == "[1,2]");
  CHECK(conformed(numbers, R"("7")") == "[7]");
  CHECK(conformed(R"({"type":"array","items":{"type":"string"}})", R"("007")") == R"(["007"])");
  CHECK(conformed(R"({"anyOf":[{"type":"integer"},{"type":"null"}]})", R"("3")") == "3");
  CHECK(
      conformed(
          R"({"properties":{"a":{"$ref":"#/$defs/n"},"b":{"type":"string"},"c":{"type":["string","null"]}},
                      "$defs":{"n":{"type":"integer"}}})",
          R"({"a":"1","b":null,"c":null})") == R"({"a":1,"c":null})");
}

TEST_CASE("a value that meets its schema is never touched") {
  CHECK(conformed(R"({"type":["string","integer"]})", R"("5")") == R"("5")");
  CHECK(conformed(R"({"properties":{"id":{"type":"string"},"n":{"type":"integer"}}})",
                  R"({"id":"12","n":"3"})") == R"({"id":"12","n":3})");
}

TEST_CASE("a pattern holds for a text of any length, and one that cannot be read passes") {
  const std::string text = '"' + std::string(200'000, 'a') + '"';
  CHECK(conformed(R"({"pattern":"^[a-z ]*$"})", text.c_str()) == text);
  CHECK(conformed(R"({"pattern":"^[a-z ]*$"})", R"("A")").starts_with("it: "));
  CHECK(conformed(R"({"pattern":"^(?<y>a)$"})", R"("b")") == R"("b")");
}

TEST_CASE("other mistakes name the field and what is wanted") {
  CHECK(conformed(R"({"type":"integer"})", "5.5") == "it must be of type integer, not 5.5.");
  CHECK(conformed(R"({"type":"array"})", R"("[1, 2")") ==
        R"(it must be of type array, not "[1, 2".)");
  CHECK(conformed(R"({"items":{"properties":{"a":{"enum":["x"]}}}})", R"([{"a":"y"}])") ==
        R"(it[0][a] must be one of ["x"].)");
  CHECK(conformed(R"({"required":["a"],"properties":{"a":{"type":"string"}}})", "{}") ==
        R"(it lacks the required "a", of type string.)");
  CHECK(conformed(R"({"minimum":3})", "1").starts_with("it: Expected number greater"));
}

}  // namespace tine::test
