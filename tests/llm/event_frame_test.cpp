#include "llm/event_frame.hpp"

#include <array>
#include <random>

#include <doctest/doctest.h>

#include "protocols/text.hpp"
#include "tests/llm/streams.hpp"

namespace tine::test {
namespace {

using Shapes = std::span<const std::string_view>;

constexpr auto chat_shapes = std::to_array<std::string_view>({
    R"({"id":"a","choices":[{"delta":{"content":"@"}}]})",
    R"({"choices":[{"delta":{"content":"@","refusal":"b"}}]})",
    R"({"choices":[{"delta":{"content":[{"type":"text","text":"@"}]}}]})",
    R"({"choices":[{"delta":{"reasoning":"@","reasoning_content":"a"}}]})",
    R"({"choices":[{"delta":{"reasoning_content":"@"}}]})",
    R"({"choices":[{"delta":{"content":"@","reasoning_details":[{"type":"x"}]}}]})",
    R"({"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"@"}}]}}]})",
    R"({"choices":[{"delta":{"tool_calls":[{"index":1,"id":"@","function":{"arguments":"a"}}]}}]})",
    R"({"choices":[{"delta":{"tool_calls":[{"function":{"name":"f","arguments":"@"}}]}}]})",
    R"({"choices":[{"message":{"tool_calls":[{"function":{"arguments":"@"}}]}}]})",
});

constexpr auto anthropic_shapes = std::to_array<std::string_view>({
    R"({"type":"content_block_start","content_block":{"type":"text","text":"@"}})",
    R"({"type":"content_block_start","content_block":{"type":"thinking"}})",
    R"({"type":"content_block_start","content_block":{"type":"tool_use","id":"@","name":"f"}})",
    R"({"type":"content_block_delta","delta":{"text":"@"}})",
    R"({"type":"content_block_delta","delta":{"thinking":"@"}})",
    R"({"type":"content_block_delta","delta":{"signature":"@","thinking":"b"}})",
    R"({"type":"content_block_delta","delta":{"partial_json":"@"}})",
});

/// Reads random streams as they are, and with another padding in each event, which leaves no frame.
void compare_with_parsing(const std::string& profile, Shapes shapes, const std::string& end) {
  constexpr auto texts =
      std::to_array<std::string_view>({"a", "b", "word", "", ",", "content", "水", R"(\n)",
                                       R"(\"a\\)", R"(\/)", R"(\u0061)", R"(x","other":"y)"});
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  Reader reader({profile});
  for (int round = 0; round < 500; ++round) {
    std::string framed;
    std::string padded;
    std::string_view shape = shapes.front();
    for (std::size_t count = 1; count <= 16; ++count) {
      if (random() % 3 == 0) shape = shapes[random() % shapes.size()];
      const std::string json = replace_all(shape, "@", texts.at(random() % texts.size()));
      framed += event(json);
      padded += event(json + std::string(count, ' '));
    }
    CAPTURE(framed);
    const std::string parsed = reader.read_split(padded + end, 0);
    REQUIRE_FALSE(parsed.starts_with("retry"));
    const std::string opaque = reader.message.opaque;
    REQUIRE(reader.read_split(framed + end, 0) == parsed);
    REQUIRE(reader.message.opaque == opaque);
  }
}

TEST_CASE("an event that repeats the one before adds its own text, unless that is unusual") {
  std::string text = "one";
  llm::EventFrame frame;
  frame.learn(R"({"text":"one","n":1})", "one", text);
  CHECK(frame.take(R"({"text":" and twö","n":1})"));
  for (const char* other :
       {R"({"text":"x","n":2})", R"({"text":"a\u0061","n":1})", R"({"text":"a\","n":1})",
        R"({"text":"x","y":"z","n":1})", "{\"text\":\"\xff\",\"n\":1}"})
    CHECK_FALSE(frame.take(other));
  CHECK(frame.take(R"({"text":",","n":1   })"));
  CHECK(frame.take(R"({"text":" three","n":1,"obfuscation":"q7Zp"})"));
  CHECK_FALSE(frame.take(R"({"text":"x","n":1,"error":"q7Zp"})"));
  CHECK(text == "one and twö, three");
}

TEST_CASE("a stream gives the same reply whether or not its events repeat") {
  compare_with_parsing("openai", chat_shapes, finish("stop"));
  compare_with_parsing("anthropic", anthropic_shapes,
                       event(R"({"type":"message_delta","delta":{"stop_reason":"end_turn"}})"));
}

}  // namespace
}  // namespace tine::test
