#include <doctest/doctest.h>

#include "tools/mcp/names.hpp"
#include "tools/mcp/schema.hpp"

namespace tine::test {

TEST_CASE("keys that a provider refuses are renamed at any depth, and go back as they were") {
  Json schema = mcp::portable_schema(Json::parse(R"({"required": ["$filter"], "properties": {
      "$filter": {"type": "string"}, "plain.key": {},
      "ids[]": {"type": ["array", "null"]},
      "rows": {"items": {"properties": {"编号": {"description": "Its id."}}}}}})"));
  const mcp::KeyNames keys(schema);
  const auto legal = [](const char* key) { return mcp::legal_name(key, true); };
  const Json& properties = schema["properties"];
  CHECK(schema["required"][0] == legal("$filter"));
  CHECK(properties.at(legal("ids[]")).contains("items"));
  CHECK(properties["rows"]["items"]["properties"].at(legal("编号"))["description"] ==
        "[编号] Its id.");
  const Json given{
      {legal("$filter"), "x"}, {"plain.key", 1}, {"rows", Json::array({{{legal("编号"), 7}}})}};
  CHECK(keys.restore(given) ==
        Json::parse(R"({"$filter": "x", "plain.key": 1, "rows": [{"编号": 7}]})"));
}

}  // namespace tine::test
