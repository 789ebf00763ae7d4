#include "protocols/json.hpp"

#include <array>
#include <random>

#include <doctest/doctest.h>

#include "protocols/text.hpp"

namespace tine::test {
namespace {

std::string random_text(std::mt19937& random) {
  constexpr auto pieces = std::to_array<std::string_view>({"plain text",
                                                           "a",
                                                           "\"",
                                                           "\\",
                                                           "\n",
                                                           "\b",
                                                           "\f",
                                                           "\x01",
                                                           "\x7f",
                                                           "é",
                                                           "水",
                                                           "😀",
                                                           "\xff",
                                                           "\xe6\xb0",
                                                           "\xed\xa0\x80",
                                                           "/",
                                                           {"\0", 1}});
  std::string text;
  for (std::size_t count = random() % 6; count > 0; --count)
    text += pieces.at(random() % pieces.size());
  return text;
}

Json random_json(std::mt19937& random, int depth) {
  const std::array<Json, 7> leaves{nullptr, true, -5, ~0ULL, 0.1, Json::array(), Json::object()};
  if (random() % 3 == 0) return random_text(random);
  if (depth == 0 || random() % 3 == 0) return leaves.at(random() % leaves.size());
  Json first = random_json(random, depth - 1);
  if (random() % 2 == 0) return Json::array({first, random_json(random, depth - 1)});
  return {{random_text(random), first}, {"key", random_json(random, depth - 1)}};
}

// Stored traces name values by a hash of these bytes.
TEST_CASE("JSON is printed byte for byte as the library prints it") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (int round = 0; round < 3000; ++round) {
    const Json json = random_json(random, 3);
    REQUIRE(dump_json(json) == json.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
}

TEST_CASE("a quoted text of any length reads back, and spells out a backspace") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (std::string text; text.size() < 6000; text += to_utf8(random_text(random))) {
    std::string quoted;
    append_json_string(quoted, text);
    REQUIRE(Json::parse(quoted) == text);
    REQUIRE(dump_json(text) == Json(text).dump());
  }
  std::string quoted;
  append_json_string(quoted, "\b\f\t");
  CHECK(quoted == R"("\u0008\u000c\t")");
}

}  // namespace
}  // namespace tine::test
