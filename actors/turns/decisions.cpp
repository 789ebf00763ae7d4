#include "actors/turns/decisions.hpp"

#include <fmt/format.h>

#include "protocols/approvals.hpp"
#include "protocols/text.hpp"

namespace tine::turns {
namespace {

struct Question {
  const AskApproval* effect;
  int depth;
};
using Questions = std::map<std::string, Question>;

void add_questions(std::int64_t began_ms, const replay::Suspended& agent, Questions& questions) {
  for (const Effect& effect : agent.unanswered) {
    if (const auto* question = std::get_if<AskApproval>(&effect))
      questions[pending_id(began_ms, agent.machine->id(), question->id)] = {
          question, agent.machine->id().depth()};
  }
  for (const auto& child : agent.children) add_questions(began_ms, *child, questions);
}

[[noreturn]] void refuse_unknown(const std::string& call, const Questions& questions) {
  constexpr std::size_t most_named = 5;
  std::string waiting;
  for (std::size_t named = 0; const auto& [id, question] : questions) {
    if (named++ < most_named) waiting += (waiting.empty() ? "; these do: " : ", ") + id;
  }
  throw Exception(ErrorCode::bad_input,
                  fmt::format("no call {} waits for approval{}", one_line(call), waiting));
}

}  // namespace

std::optional<std::string> drop_recorded(std::vector<Decision>& decisions, const Journal& journal) {
  std::optional<std::string> id;
  for (const trace::RecordedTurn& turn : trace::last_turns(journal, SIZE_MAX)) {
    std::erase_if(decisions, [&](const Decision& decision) {
      const auto recorded = turn.decisions.find(decision.call);
      if (recorded == turn.decisions.end()) return false;
      const Decided& earlier = recorded->second;
      if (earlier.approved != decision.approved || *earlier.arguments != *decision.arguments) {
        throw Exception(ErrorCode::bad_input,
                        fmt::format("{} has already been {}", decision.call,
                                    !earlier.approved   ? "denied"
                                    : decision.approved ? "approved with other arguments"
                                                        : "approved"));
      }
      id = turn.id;
      return true;
    });
  }
  return id;
}

std::map<std::string, Decided> events_for(const std::vector<Decision>& decisions,
                                          const replay::OpenTurn& turn, const Rulebook& rulebook,
                                          const Rulebook& today) {
  Questions questions;
  if (turn.main_agent) add_questions(turn.start.unix_ms, *turn.main_agent, questions);
  std::map<std::string, Decided> events;
  for (const auto& [call, approved, edited, reason] : decisions) {
    const auto question = questions.find(call);
    if (question == questions.end()) refuse_unknown(call, questions);
    const auto& [asked, depth] = question->second;
    Json arguments = *edited;
    if (const auto violation = arguments.is_null()
                                   ? std::nullopt
                                   : rulebook.conform(*rulebook.find_tool(asked->name), arguments))
      throw Exception(ErrorCode::bad_input,
                      fmt::format("the arguments do not suit {}: {}", asked->name, *violation));
    const RunTool run{.name = asked->name,
                      .arguments = arguments.is_null() ? asked->arguments : Value(arguments)};
    if (const auto refusal =
            approved ? live::outdated(run, depth, rulebook, today) : std::nullopt) {
      throw Exception(
          ErrorCode::bad_input,
          fmt::format("{} still waits, and can be denied. This agent cannot call {} so: {}", call,
                      asked->name, refusal->message));
    }
    if (!events.emplace(call, Decided{asked->id, approved, Value(std::move(arguments)), reason})
             .second)
      throw Exception(ErrorCode::bad_input, call + " is decided twice");
  }
  return events;
}

}  // namespace tine::turns
