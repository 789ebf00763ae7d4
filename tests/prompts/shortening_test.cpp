#include <doctest/doctest.h>

#include "prompts/brief.hpp"
#include "prompts/citable_material.hpp"
#include "prompts/eviction.hpp"
#include "prompts/small_talk.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "tests/support/checks.hpp"

namespace tine::test {
namespace {

Policy tool_policy() {
  return {.tools = {{.name = "read", .read_only = true}, {.name = "pay"}},
          .context = ContextPolicy{.pinned_tools = {"sign"}}};
}

History with_turn(History history, const std::string& words, const std::string& tool = "") {
  history = history.with({Role::user, words});
  if (!tool.empty()) {
    history =
        history.with({.calls = {{"1", tool, "{}"}}})
            .with({.role = Role::tool, .content = tool + std::string(800, '.'), .tool = tool});
  }
  return history.with({.content = "Done."});
}

std::string text_of(const prompts::Conversation& conversation) {
  std::string text;
  for (const History history = conversation.history(); const Message* message : history.messages())
    text += message->content + '|';
  return text;
}

Answer held(const std::string& text, const std::vector<Message>& supplied,
            const std::string& request = "Why?") {
  prompts::CitableMaterial citable;
  for (const Message& message : supplied) citable.note(message);
  Answer answer{.text = text};
  citable.hold_to(answer, {.request = request}, false, "");
  return answer;
}

Message passage_three() {
  return user_message({fact_part("passage", Value(Json{{"n", 3}, {"source", "a"}, {"text", "t"}})),
                       text_part("Why?")});
}

}  // namespace

TEST_CASE("each kind of eviction takes its own, and spares what is pinned or recent") {
  History history = with_turn({}, "<passage>{\"n\":1}</passage>\nA", "read");
  history = with_turn(with_turn(with_turn(history, "B", "pay"), "Thanks!"), "C", "sign");
  history = with_turn(with_turn(history, "<pinned>true</pinned>\nHi", "read"), "Hello");
  const auto after = [&](Evictable kind) {
    prompts::Conversation conversation(history);
    prompts::evict(kind, conversation, 1, tool_policy());
    const std::string text = text_of(conversation);
    CHECK((contains(text, "sign.") && contains(text, "Hi||read.") && contains(text, "Hello")));
    return std::vector{contains(text, "<passage>"), contains(text, "pay."),
                       contains(text, "Thanks"), contains(text, "A||read.")};
  };
  CHECK(after(Evictable::passages) == std::vector{false, true, true, true});
  CHECK(after(Evictable::finished_work) == std::vector{true, false, true, true});
  CHECK(after(Evictable::small_talk) == std::vector{true, true, false, true});
  CHECK(after(Evictable::refetchable) == std::vector{true, true, true, false});
}

TEST_CASE("small talk is greetings and thanks, and nothing that settles anything") {
  for (const char* words :
       {"Hi there!", "thanks a lot, bye", "谢谢你！", "你好呀", "ok thanks", "好的，谢谢"})
    CHECK(prompts::is_small_talk(words));
  for (const char* words :
       {"OK", "Yes", "Thanks, no plastic", "high", "谢谢，不要塑料", "?", "Hi 5"})
    CHECK(!prompts::is_small_talk(words));
}

TEST_CASE("a brief keeps earlier constraints unless they are lifted, and drops facts to fit") {
  const Json earlier{{"constraints", {"no wool", "under 20"}}};
  const Message reply{.content = R"(```json
      {"goal": "a hat", "constraints": "red", "lifted": ["under 20"],
       "facts": ["an old fact that is rather long and no longer matters much", "new"]}```)"};
  CHECK(
      prompts::read_brief(reply, earlier, 30) ==
      R"({"goal":"a hat","constraints":["no wool","red"],"facts":["new"],"decisions":[],"open_work":[]})");
  for (const char* text : {"", "I cannot.", "{}", R"({"goal": " ", "facts": [null]})"})
    CHECK(!prompts::read_brief({.content = text}, earlier, 500));
}

TEST_CASE("restated constraints do not pile up, and a brief under headings is read") {
  Json brief;
  for (int round = 0; round < 100; ++round) {
    const Json reply{{"constraints", {"The user wants no wool, as said " + std::to_string(round)}}};
    brief = Json::parse(prompts::read_brief({.content = reply.dump()}, brief, 100).value());
    if (round == 0) brief["constraints"].push_back("Size 42");
  }
  CHECK(contains(brief.dump(), "Size 42"));
  CHECK(
      prompts::read_brief({.content = "**Goal:** a hat\n## Constraints\n- red\n- cheap"}, {}, 99) ==
      R"({"goal":"a hat","constraints":["red","cheap"],"facts":[],"decisions":[],"open_work":[]})");
}

TEST_CASE("citations are read in each usual form") {
  CHECK(prompts::citations_in("a[1] b [2, 4-6]【7】[^8] [x] [1] [9") ==
        std::vector{1, 2, 4, 5, 6, 7, 8});
}

TEST_CASE("an answer that cites a passage is one, though its forks found nothing") {
  prompts::CitableMaterial citable;
  citable.note(passage_three());
  for (const auto& [text, status] : {std::pair{"It is 4.90 [3].", TurnStatus::answered},
                                     {"I found nothing.", TurnStatus::not_found}}) {
    Answer answer{TurnStatus::not_found, text};
    citable.hold_to(answer, {.request = "Why?"}, false, "");
    CHECK(answer.status == status);
  }
}

TEST_CASE("a sentence that cites what was not supplied is left out") {
  const Answer answer = held("It is 4.90 [3]. We pay double. [4] Ask us.", {passage_three()});
  CHECK(answer.text.starts_with("It is 4.90 [3]. Ask us.\n\nPart of this answer"));
  CHECK(answer.status == TurnStatus::partial);
  CHECK(answer.sources.text() == R"([{"n":3,"source":"a"}])");
  for (const char* text :
       {"No [9, §2].", "No [passage 9].", "No [n=9].", "No【9†a】", "No, e.g. for hats [9]."})
    CHECK(held(text, {passage_three()}).text.starts_with("Part of this answer"));
  CHECK(held("Yes [3].", {passage_three()}).text == "Yes [3].");
  CHECK(held("Yes [99999999999999].", {passage_three()}).status == TurnStatus::partial);
}

TEST_CASE("with nothing retrieved, the answer says that there is no basis") {
  CHECK(held("Surely.", {}).text == "I found no basis for this in the documents.");
  CHECK(held("Surely.", {}).status == TurnStatus::not_found);
  CHECK(held("可以。", {}, "可以吗？").text == "我在文档中没有找到相关依据。");
  CHECK(held("Shipped.", {{.role = Role::tool, .content = "{}", .tool = "order"}}).text ==
        "Shipped.\n\nI found no basis for this in the documents.");
  CHECK(held("Hello!", {}, "Hi").text == "Hello!");
}

}  // namespace tine::test
