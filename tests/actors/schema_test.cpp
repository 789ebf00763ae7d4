#include "actors/machines/schema.hpp"

#include <stdexcept>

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

TEST_CASE("a pattern matches characters, not bytes") {
  CHECK(conformed(R"({"pattern":"^.{3}$"})", R"("ä€😀")") == R"("ä€😀")");
  CHECK(conformed(R"({"pattern":"^.{3}$"})", R"("aä")").starts_with("it: "));
  CHECK(conformed(R"({"pattern":"^[ä-ü]$"})", R"("ö")") == R"("ö")");
  CHECK(conformed(R"({"pattern":"^[äü]+$"})", R"("ö")").starts_with("it: "));
  CHECK(conformed(R"({"propertyNames":{"pattern":"^.$"}})", R"({"ä":1})") == R"({"ä":1})");
  CHECK(conformed(R"({"propertyNames":{"pattern":"^.$"}})", R"({"ab":1})").starts_with("it"));
  CHECK(conformed(R"({"properties":{"enum":{"pattern":"^.$"}}})", R"({"enum":"ä"})") ==
        R"({"enum":"ä"})");
}

TEST_CASE("a multiple is one in decimal") {
  for (const char* price : {"19.99", "0.07", "-1234567.89", "0", "5"})
    CHECK(conformed(R"({"multipleOf":0.01})", price) == price);
  CHECK(conformed(R"({"multipleOf":0.01})", "19.995") == "it: Value should be a multiple of 0.01");
  CHECK(conformed(R"({"multipleOf":2})", "4.5") == "it: Value should be a multiple of 2");
  CHECK(conformed(R"({"multipleOf":2})", "9007199254740993").starts_with("it: "));
  CHECK_THROWS_WITH(conformed(R"({"multipleOf":0})", "1"), "multipleOf must be a number above 0");
}

TEST_CASE("what is nullable may be null, and is otherwise held to its schema") {
  for (const char* schema :
       {R"({"type":"integer","nullable":true})", R"({"enum":[1],"nullable":true})",
        R"({"allOf":[{"$ref":"#/$defs/n"}],"nullable":true,"$defs":{"n":{"type":"integer"}}})"}) {
    CAPTURE(schema);
    CHECK(conformed(schema, "null") == "null");
    CHECK(conformed(schema, "1") == "1");
    CHECK(conformed(schema, R"("x")").starts_with("it"));
  }
  CHECK(conformed(R"({"type":"integer","nullable":false})", "null").starts_with("it must"));
  CHECK(
      conformed(R"({"properties":{"a":{"type":"string","nullable":true},"n":{"type":"integer"}}})",
                R"({"a":null,"n":"1"})") == R"({"a":null,"n":1})");
}

TEST_CASE("a reference that never steps into the value is refused") {
  for (const char* schema :
       {R"({"$ref":"#"})", R"({"properties":{"x":{"$ref":"#/properties/x"}}})",
        R"({"properties":{"a b":{"$ref":"#/properties//a%20b/"}}})",
        R"({"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/b"},"b":{"$ref":"#/$defs/a"}}})",
        R"({"allOf":[{"$ref":"#/allOf/0"}]})", R"({"anyOf":[{"type":"null"},{"$ref":"#"}]})",
        R"({"oneOf":[{"not":{"$ref":"#"}}]})", R"({"if":true,"then":{"$ref":"#"}})",
        R"({"dependencies":{"a":{"$ref":"#"}}})"}) {
    std::string refusal;
    try {
      conformed(schema, R"({"a":1})");
    } catch (const std::runtime_error& cause) {
      refusal = cause.what();
    }
    CAPTURE(schema);
    CHECK(refusal.ends_with("leads back to itself"));
  }
  CHECK(conformed(R"({"properties":{"next":{"$ref":"#"}}})", R"({"next":{}})") == R"({"next":{}})");
  CHECK(conformed(R"({"allOf":[{"$ref":"#/$defs/a"},{"$ref":"#/$defs/a"}],"$defs":{"a":{}}})",
                  "1") == "1");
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
