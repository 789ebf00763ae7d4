#pragma once

// A long conversation: questions that need a tool or a fork, plain ones, and thanks. Its model
// knows only what a request holds, and its briefs leave out the constraints of earlier briefs.

#include <fmt/format.h>

#include "bench/mock/server.hpp"
#include "prompts/brief.hpp"
#include "protocols/blueprint.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "tine/runtime.hpp"

namespace tine::bench {

inline constexpr std::string_view long_session_rule = "Give all lengths in metres.";

inline std::string varied_text(std::string_view subject, int sentences) {
  std::string text;
  for (int i = 0; i < sentences; ++i) text += fmt::format("Point {} on {} stands so. ", i, subject);
  return text;
}

inline Application long_session_application() {
  const auto look_up = [](const Json& arguments, const ToolContext&) {
    return Json(varied_text(text_member(arguments, "query"), 60));
  };
  return {
      .prompt = varied_text("the rules", 200),
      .tools = {{.name = "lookup", .description = "Finds.", .run = look_up, .read_only = true}}};
}

inline std::string long_session_request(int turn) {
  if (turn == 0) return std::string(long_session_rule);
  if (turn % 7 == 0) return "Thanks!";
  if (turn % 5 == 0) return fmt::format("Fork over topic {}.", turn);
  return fmt::format("{} topic {}. 请说得详细一些。", turn % 2 == 0 ? "Look up" : "Explain", turn);
}

inline Message long_session_reply(const History& history) {
  const auto call = [](std::string_view tool, const Json& arguments) {
    return Message{.calls = {{.name = std::string(tool), .arguments = dump_json(arguments)}}};
  };
  bool was_told = false;
  bool is_in_brief = false;
  for (const Message* message : history.messages()) {
    was_told = was_told || words_after_tags(message->content) == long_session_rule;
    is_in_brief = is_in_brief || (message->content.starts_with("<conversation_brief>") &&
                                  message->content.find(long_session_rule) != std::string::npos);
  }
  if (prompts::asks_for_brief(history)) {
    Json brief{{"goal", "Learn about topics."}, {"facts", {varied_text("earlier topics", 20)}}};
    if (was_told) brief["constraints"] = {long_session_rule};
    return {.content = dump_json(brief)};
  }
  const std::string words = words_after_tags(history.back().content);
  if (words.starts_with("Look up")) return call("lookup", {{"query", words.substr(8, 10)}});
  if (words.starts_with("Fork"))
    return call(dispatch_tool, {{"demands", {{{"task", words}}, {{"task", "the rest"}}}}});
  if (words == "Thanks!") return {.content = "You are welcome."};
  return {.content = varied_text(std::to_string(history.digest() % 1000), 25) +
                     (was_told || is_in_brief ? "It is 3 metres." : "It is 10 feet.")};
}

}  // namespace tine::bench
