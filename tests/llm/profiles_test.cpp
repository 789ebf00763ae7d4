#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "tests/llm/streams.hpp"
#include "tests/support/scratch_folder.hpp"

namespace tine::test {

TEST_CASE("reasoning with tools takes the format and the field that allow it") {
  const auto wire = [](const char* provider, const char* model, const char* effort) {
    const llm::Wire found =
        llm::profile_for(
            {.provider = provider, .model = model, .request = {.reasoning_effort = effort}})
            .wire;
    return found.dialect + ' ' + dump_json(found.body);
  };
  CHECK(wire("openai", "", "").starts_with(R"(openai-chat {"reasoning_effort":"none")"));
  CHECK(contains(
      wire("openai", "", "high"),
      R"(openai-responses {"include":["reasoning.encrypted_content"],"reasoning":{"effort":"high"})"));
  CHECK_FALSE(llm::profile_for({"openai"}).wire.marker.empty());
  CHECK(llm::profile_for({"openai", "http://127.0.0.1:1"}).wire.marker.empty());
  CHECK(wire("azure", "gpt-6.2-sol", "").starts_with("openai-responses"));
  CHECK(contains(wire("anthropic", "", "low"), R"("output_config":{"effort":"low"})"));
  CHECK(wire("openai", "never-heard-of", "") ==
        R"(openai-chat {"stream_options":{"include_usage":true}})");
}

TEST_CASE("list prices hold for a known model at its provider's own server alone") {
  const llm::Tariff listed = llm::profile_for({"anthropic"}).tariff;
  CHECK(listed.date.size() == 10);
  CHECK(llm::profile_for({.provider = "anthropic", .prices = {.input = 9}}).tariff.usual.output ==
        listed.usual.output);
  CHECK(listed.cost_of({.input_tokens = 200'000}) >
        2 * listed.cost_of({.input_tokens = 100'000}).value());
  CHECK_FALSE(llm::profile_for({"anthropic", "http://127.0.0.1:1"}).tariff.is_known());
  CHECK_FALSE(llm::profile_for({"anthropic", "", "claude-haiku-5-5-next"}).tariff.is_known());
  CHECK_FALSE(llm::profile_for({"azure"}).tariff.is_known());
  CHECK(contains(thrown_by([] { http_provider({"azure"}); }),
                 "needs a base URL, of the form https://{resource}"));
}

TEST_CASE("a user's file changes a model and adds a provider, and a mistake in it is named") {
  const ScratchFolder folder;
  const auto profile = [&](const std::string& yaml, const char* provider) {
    folder.write("p.yaml", yaml);
    return llm::profile_for(
        {.provider = provider, .request = {.profiles = folder.path() / "p.yaml"}});
  };
  const std::string yaml = R"(
version: 1
models: [{starts: [gpt-6], window_tokens: 9000, takes: []}]
providers:
  openai: {prices: {gpt-6-luna: {input: 7}}}
  ours: {like: anthropic, base_url: "http://127.0.0.1:1", model: claude-opus-5-5}
)";
  CHECK(profile(yaml, "openai").window_tokens == 9000);
  CHECK(profile(yaml, "openai").tariff.usual.input == 7);
  CHECK(profile(yaml, "ours").wire.binds_reasoning);
  CHECK_FALSE(profile(yaml, "ours").tariff.is_known());
  const auto fault = [&](const std::string& text) {
    return thrown_by([&] { profile("version: 1\n" + text, "openai"); });
  };
  CHECK(contains(fault("defaults: {window: 1}"), "the nearest is window_tokens"));
  CHECK(contains(fault("providers: {a: {max_tools: many}}"),
                 "providers.a.max_tools must be of the type number"));
  CHECK(contains(fault("providers: {openai: {like: azure}}"), "circle"));
}

TEST_CASE("only a known reason ends a reply well") {
  Reader reader;
  const std::string text = delta(R"({"content":"Half"})");
  CHECK(reader.read("\xEF\xBB\xBF" + text + finish("STOP") + event("[DONE]")) == "Half");
  for (const char* reason :
       {"abort", "repetition", "function_call_filter: MALFORMED_FUNCTION_CALL"})
    CHECK(reader.read(ended(text + finish(reason))) ==
          std::string("retry: the reply ended in an error, with the reason ") + reason);
  CHECK(Reader({"anthropic"})
            .read(R"({"type":"message","content":[],"stop_reason":"schema_enforcement_failed"})")
            .starts_with("retry"));
  CHECK(
      Reader({"openai-responses"})
          .read(
              R"({"object":"response","status":"incomplete","incomplete_details":{"reason":"max_messages"}})")
          .ends_with("max_messages"));
}

TEST_CASE("a known field in another type is read or refused") {
  Reader reader;
  CHECK(
      reader.read(ended(delta(
          R"({"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"a"},"b"]})"))) ==
      "ab");
  CHECK(reader.read(ended(delta(
            R"({"tool_calls":{"index":"0","id":7,"function":{"name":"f","arguments":[1]}}})"))) ==
        "[7 f[1]]");
  CHECK(reader.read(ended(delta(R"({"function_call":{"name":"f","arguments":"{}"}})"))) ==
        "[ f{}]");
  reader.read(ended(event(R"({"usage":{"prompt_tokens":"12","completion_tokens":3.0}})")));
  CHECK(reader.usage.input_tokens + reader.usage.output_tokens == 15);
  for (const char* odd :
       {R"({"content":42})", R"({"content":[{"type":"audio"}]})", R"({"tool_calls":"f"})",
        R"({"tool_calls":[{"function":{"name":["f"]}}]})", R"("text")"})
    CHECK_MESSAGE(contains(reader.read(ended(delta(odd))), "a type that Tine cannot read"), odd);
  CHECK(contains(reader.read(event(R"({"choices":[{"finish_reason":3}]})")), "cannot read"));
}

TEST_CASE("OpenRouter's and Gemini's refusals are told apart") {
  const auto failure = [](int status, net::Headers headers, const char* body) {
    return llm::http_failure({status, std::move(headers)}, body, llm::profile_for({"gemini"}), {});
  };
  CHECK(failure(402, {{"retry-after", "1"}}, "in_flight_budget_exhausted").error.code ==
        ErrorCode::rate_limited);
  CHECK(failure(402, {}, "").error.code == ErrorCode::no_credit);
  CHECK(contains(
      failure(
          400, {},
          R"({"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":\"why\"}"}}})")
          .error.message,
      "error: why"));
  CHECK_FALSE(failure(429, {}, R"({"quotaId":"RequestsPerDayPerProject"})").retryable);
  CHECK(failure(429, {}, "Please retry in 2h17m3s.").retry_after == std::chrono::seconds(8223));
  CHECK(failure(404, {}, "model 'x' not found").error.code == ErrorCode::unknown_model);
}

}  // namespace tine::test
