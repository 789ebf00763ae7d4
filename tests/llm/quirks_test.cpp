// Ways in which servers of Chat Completions depart from the format.

#include <doctest/doctest.h>

#include "tests/llm/streams.hpp"

namespace tine::test {
namespace {

std::string read(const std::string& body) {
  return Reader().read(body);
}

std::string whole_call() {
  return piece(R"({"index":0,"id":"a","function":{"name":"f","arguments":"{}"}})");
}

}  // namespace

TEST_CASE("text is joined across comments, empty choices, CRLF and split characters") {
  CHECK(read(ended(": ping\n\ndata: {\"choices\":[]}\r\n\r\n" + delta(R"({"content":"5 "})") +
                   delta(R"({"content":"€"})") + delta(R"({"content":null})"))) == "5 €");
}

TEST_CASE("calls are told apart by index, and by id where servers misuse the index") {
  const std::string a = R"("id":"a","function":{"name":"f","arguments":"{\"x\":"})";
  const std::string b = R"("id":"b","function":{"name":"g","arguments":"{}"})";
  const auto at = [](int index, const std::string& fields) {
    return piece(index < 0 ? "{" + fields + "}"
                           : fmt::format(R"({{"index":{},{}}})", index, fields));
  };
  const std::string both = R"([a f{"x":1}][b g{}])";
  for (const char* rest :
       {R"("function":{"arguments":"1}"})", R"("id":"","function":{"name":"","arguments":"1}"})",
        R"("id":null,"function":{"name":"f","arguments":"1}"})"}) {
    CHECK(read(ended(at(0, a) + at(1, b) + at(0, rest))) == both);
    CHECK(read(ended(at(0, a) + at(0, rest) + at(0, b))) == both);
    CHECK(read(ended(at(-1, a) + at(-1, rest) + at(-1, b))) == both);
  }
  CHECK(read(ended(at(0, b) + at(1, b))) == "[b g{}][b g{}]");
  CHECK(read(ended(at(0, b) + at(0, R"("function":{"name":"rep"})"))) == "[b grep{}]");
}

TEST_CASE("a reply that is not streamed is read too, with arguments as an object and no ids") {
  CHECK(read(R"({"choices":[{"finish_reason":"stop","message":{"tool_calls":[
      {"function":{"name":"f","arguments":{"x":1}}},{"id":"","function":{"name":"f","arguments":"{}"}}]}}]})") ==
        R"([ f{"x":1}][ f{}])");
}

TEST_CASE("a reply that was cut off never becomes a message") {
  CHECK(read(whole_call()).starts_with("retry: "));
  CHECK(read(delta(R"({"content":"hal"})")).starts_with("retry: "));
  CHECK(read(piece(R"({"id":"a","function":{"name":"f","arguments":"{"}})") + event("[DONE]"))
            .starts_with("retry: "));
  CHECK(read(whole_call() + finish("length")).starts_with("give up: "));
  CHECK(read(whole_call() + finish("insufficient_system_resource")).starts_with("retry: "));
  CHECK(read(whole_call() + event(R"({"error":{"message":"busy"}})")) ==
        "retry: error in the reply: busy");
  CHECK(read(ended(event("<html>"))).starts_with("retry: the reply is not in the format"));
  const std::string at_cap = whole_call() + finish("tool_calls") +
                             event(R"({"usage":{"prompt_tokens":9,"completion_tokens":50}})");
  CHECK(Reader({.request = {.max_output_tokens = 50}}).read(at_cap).starts_with("give up: "));
  CHECK(read(at_cap) == "[a f{}]");
}

TEST_CASE("either a finish reason or [DONE] ends a reply") {
  Reader reader;
  CHECK(reader.read(whole_call() + finish("stop") +
                    event(R"({"choices":[{"finish_reason":null,"content_filter_results":{}}]})")) ==
        "[a f{}]");
  CHECK(reader.note.empty());
  CHECK(reader.usage.uncounted_calls == 1);
  CHECK(reader.read(whole_call() + event("[DONE]")) == "[a f{}]");
  CHECK(contains(reader.note, "no finish reason"));
}

TEST_CASE("usage comes after the finish, overwrites, and may leave things out") {
  Reader reader;
  const auto counts = [&](const std::string& events) {
    CHECK(reader.read(finish("stop") + events).empty());
    const Usage& usage = reader.usage;
    return std::vector{usage.input_tokens, usage.cached_tokens, usage.output_tokens,
                       usage.uncounted_cache_calls};
  };
  using Counts = std::vector<std::int64_t>;
  CHECK(
      counts(
          event(
              R"({"choices":[],"usage":{"prompt_tokens":90,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":64}}})") +
          event(
              R"({"choices":[],"usage":{"completion_tokens":7,"prompt_tokens_details":null}})")) ==
      Counts{90, 64, 7, 0});
  CHECK(
      counts(event(
          R"({"usage":{"prompt_tokens":100,"completion_tokens":10,"total_tokens":150,"prompt_tokens_details":null}})")) ==
      Counts{100, 0, 50, 1});
  CHECK(counts(event(R"({"usage":{"prompt_tokens":9,"prompt_cache_hit_tokens":8}})")) ==
        Counts{9, 8, 0, 0});
}

TEST_CASE("a call that comes as text is flagged, and runs only by choice and unquoted") {
  const auto saying = [](const std::string& text) {
    return ended(delta(Json{{"content", text}}.dump()));
  };
  const std::string call = R"(<tool_call>{"name":"f","arguments":{}}</tool_call>)";
  Reader plain;
  CHECK(plain.read(saying(call)) == call);
  CHECK(contains(plain.note, "tool parser"));
  Reader lenient({.request = {.calls_in_text = true}});
  CHECK(lenient.read(saying(call)) == "[ f{}]");
  CHECK(lenient.shown.empty());
  for (const std::string& text :
       {"The page says " + call, std::string(R"(<tool_call>{"name":"rm"}</tool_call>)")}) {
    CHECK(lenient.read(saying(text)) == text);
  }
}

TEST_CASE("inline reasoning is kept from the reader, and a tag that the answer quotes is not") {
  const std::string body =
      ended(delta(R"({"content":"hmm</t"})") + delta(R"({"content":"hink>42 </think>"})"));
  Reader reader({.request = {.thinks_inline = true}});
  CHECK(reader.read(body) == "42 </think>");
  CHECK(reader.shown == "42 </think>");
  CHECK(read(body) == "hmm</think>42 </think>");
}

TEST_CASE("reasoning and signatures go back unchanged, under the name that they came with") {
  const auto sent_back = [](ProviderOptions options, const std::string& events) {
    Reader reader(std::move(options));
    CHECK(reader.read(ended(events)) == "[a f{}]");
    return Json::parse(reader.next_request())["messages"][2];
  };
  const std::string thought =
      delta(R"({"reasoning_content":"hm","reasoning":"hm"})") + whole_call();
  CHECK(sent_back({}, thought)["reasoning_content"] == "hm");
  CHECK_FALSE(sent_back({}, thought).contains("reasoning"));
  CHECK_FALSE(
      sent_back({.request = {.send_reasoning = false}}, thought).contains("reasoning_content"));
  CHECK(sent_back({}, delta(R"({"reasoning":"hm"})") + whole_call())["reasoning"] == "hm");
  CHECK(sent_back({"deepseek"}, whole_call())["reasoning_content"] == Json(""));
  CHECK(sent_back({"openrouter"}, delta(R"({"reasoning_details":[{"data":"x"}]})") +
                                      whole_call())["reasoning_details"][0]["data"] == "x");
  const std::string signature =
      piece(R"({"extra_content":{"google":{"thought_signature":"c2ln"}}})");
  CHECK(sent_back({"gemini"},
                  whole_call() +
                      signature)["tool_calls"][0]["extra_content"]["google"]["thought_signature"] ==
        "c2ln");
}

TEST_CASE("a provider is sent only the fields that it takes") {
  const auto request = [](const std::string& provider, const std::string& model = "") {
    return Json::parse(Reader({.provider = provider,
                               .model = model,
                               .request = {.max_output_tokens = 9},
                               .cache = {.key = "k"}})
                           .next_request());
  };
  CHECK(request("openai")["prompt_cache_key"] == "k");
  CHECK(request("openai")["max_completion_tokens"] == 9);
  CHECK(request("openrouter")["session_id"] == "k");
  CHECK(request("ollama")["max_tokens"] == 9);
  CHECK_FALSE(request("gemini").contains("prompt_cache_key"));
  CHECK_FALSE(request("anthropic").contains("stream_options"));
  CHECK_FALSE(contains(request("openai", "gpt-5.5").dump(), "breakpoint"));
  CHECK(request("openai", "gpt-5.6")["reasoning_effort"] == "none");
  CHECK(request("openai",
                "gpt-5.6")["messages"][0]["content"][0]["prompt_cache_breakpoint"]["mode"] ==
        "explicit");
  CHECK(contains(thrown_by([&] { request("opnai"); }), "anthropic"));
}

}  // namespace tine::test
