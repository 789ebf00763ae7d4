#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "actors/replay/transcript.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "trace/difference.hpp"

namespace tine::replay {
namespace {

using ChangeKind = Rerun::Change::Kind;

/// Of two lists, the elements with the same index; one past a list's end is null.
template <class T, class Visit>
void pair_up(const std::vector<T>& recorded, const std::vector<T>& today, Visit visit) {
  for (std::size_t at = 0; at < std::max(recorded.size(), today.size()); ++at)
    visit(at < recorded.size() ? &recorded[at] : nullptr, at < today.size() ? &today[at] : nullptr);
}

/// The elements with the same key; one that a map lacks is empty.
template <class Key, class T, class Visit>
void pair_up(const std::map<Key, T>& recorded, const std::map<Key, T>& today, Visit visit) {
  for (const auto& [key, value] : recorded)
    today.contains(key) ? visit(key, value, today.at(key)) : visit(key, value, T());
  for (const auto& [key, value] : today) {
    if (!recorded.contains(key)) visit(key, T(), value);
  }
}

std::map<std::string, std::string> tool_texts(const Prefix& prefix) {
  std::map<std::string, std::string> texts;
  for (const ToolSchema& tool : prefix.tools)
    texts[tool.name] = tool.description + ' ' + dump_json(tool.parameters);
  return texts;
}

std::string tool_order(const Prefix& prefix) {
  std::string names;
  for (const ToolSchema& tool : prefix.tools) names.append(names.empty() ? "" : ", ") += tool.name;
  return names;
}

/// Ids and spacing are the model's whim.
std::string calls_text(const Exchange* exchange) {
  if (exchange == nullptr || !exchange->outcome || !exchange->outcome->reply) return "";
  std::string text;
  for (const ToolCall& call : exchange->outcome->reply->calls) {
    text.append(text.empty() ? "" : " ").append(call.name) +=
        dump_json(parse_json(call.arguments).value_or(Json(call.arguments)));
  }
  return text;
}

std::string reply_text(const Exchange* exchange) {
  if (exchange == nullptr || !exchange->outcome) return "";
  const ModelOutcome& outcome = *exchange->outcome;
  if (outcome.error) return "failed: " + outcome.error->message;
  return outcome.reply ? outcome.reply->content : "";
}

/// Executors ask in any order.
std::string approvals_text(const TurnTranscript& turn) {
  std::multiset<std::string> calls;
  for (const auto& asked : turn.approvals) calls.insert(asked.tool + asked.arguments.text());
  return fmt::to_string(fmt::join(calls, " "));
}

std::string outcome_text(std::string_view status, const std::optional<Error>& error) {
  return fmt::format("{}{}{}", status, error ? ", " : "", error ? to_string(error->code) : "");
}

std::string finding_text(const std::optional<Finding>& finding) {
  if (!finding) return "";
  return outcome_text(to_string(finding->status), finding->error) + ": " + finding->result.text();
}

std::map<std::string, std::string> answer_texts(const std::optional<EndTurn>& ending) {
  if (!ending) return {};
  const Answer& answer = ending->answer;
  const auto shown = [](const Value& value) { return value->empty() ? "" : value.text(); };
  return {{"status", outcome_text(to_string(answer.status), ending->error)},
          {"text", answer.text},
          {"output", answer.output->is_null() ? "" : answer.output.text()},
          {"items", shown(answer.items)},
          {"sources", shown(answer.sources)}};
}

class Comparison {
 public:
  std::vector<Rerun::Change> finish() { return std::move(changes_); }

  void compare(const TurnTranscript& recorded, const TurnTranscript& today) {
    compare(recorded.blueprint->prefix, today.blueprint->prefix);
    pair_up(recorded.agents, today.agents,
            [this](const AgentId& id, const AgentTranscript& then, const AgentTranscript& now) {
              agent_ = id.text();
              if (id.kind() != AgentId::Kind::executor || id.attempt() != AgentId::twin)
                compare(then, now);
            });
    agent_ = recorded.id.text();
    note(ChangeKind::tool_call, "the calls that need approval", approvals_text(recorded),
         approvals_text(today));
    pair_up(answer_texts(recorded.ending), answer_texts(today.ending),
            [this](const std::string& part, const std::string& then, const std::string& now) {
              note(ChangeKind::result, "the answer's " + part, then, now);
            });
  }

 private:
  void compare(const Prefix& recorded, const Prefix& today) {
    agent_.clear();
    note(ChangeKind::prompt, "the system prompt", recorded.system, today.system);
    const auto then = tool_texts(recorded);
    const auto now = tool_texts(today);
    pair_up(then, now, [this](const auto& name, const auto& before, const auto& after) {
      note(ChangeKind::prompt, "the tool " + name, before, after);
    });
    if (then == now)
      note(ChangeKind::prompt, "the tools' order", tool_order(recorded), tool_order(today));
  }

  void compare(const AgentTranscript& recorded, const AgentTranscript& today) {
    // A twin may have won in its place.
    const bool is_cut = recorded.was_stopped();
    pair_up(recorded.exchanges, today.exchanges, [&](const Exchange* then, const Exchange* now) {
      if (is_cut && (then == nullptr || now == nullptr)) return;
      const std::vector<Message> none;
      pair_up(then != nullptr ? then->news : none, now != nullptr ? now->news : none,
              [this](const Message* before, const Message* after) { compare(before, after); });
      if (is_cut && !then->outcome) return;
      note(ChangeKind::tool_call, "the model's calls", calls_text(then), calls_text(now));
      note(ChangeKind::reply, "the model's reply", reply_text(then), reply_text(now));
    });
    if (!is_cut)
      note(ChangeKind::result, "its result", finding_text(recorded.finding),
           finding_text(today.finding));
  }

  void compare(const Message* recorded, const Message* today) {
    const Message& either = recorded != nullptr ? *recorded : *today;
    const bool is_result = either.role == Role::tool;
    // A result that was cut short comes back from the recording with its members in another order.
    if (is_result && recorded != nullptr && today != nullptr &&
        recorded->content.starts_with('{') && parse_json(recorded->content) &&
        parse_json(recorded->content) == parse_json(today->content))
      return;
    note(is_result ? ChangeKind::tool_result : ChangeKind::prompt,
         is_result ? "the result of " + either.tool : "its message",
         recorded != nullptr ? recorded->content : "", today != nullptr ? today->content : "");
  }

  void note(ChangeKind kind, std::string what, const std::string& recorded,
            const std::string& today) {
    if (recorded != today && noted_.emplace(what, recorded, today).second)
      changes_.push_back({kind, agent_, std::move(what), recorded, today});
  }

  std::string agent_;
  std::vector<Rerun::Change> changes_;
  std::set<std::tuple<std::string, std::string, std::string>> noted_;
};

}  // namespace

std::vector<Rerun::Change> changes_between(const Transcript& recorded, const Transcript& today) {
  Comparison comparison;
  for (std::size_t turn = 0; turn < std::min(recorded.turns.size(), today.turns.size()); ++turn)
    comparison.compare(recorded.turns[turn], today.turns[turn]);
  return comparison.finish();
}

}  // namespace tine::replay

std::string tine::Rerun::report() const {
  constexpr std::size_t most_shown = 50;
  std::string text;
  for (const Change& change : std::span(changes).first(std::min(changes.size(), most_shown))) {
    const trace::Difference difference = trace::first_difference(change.recorded, change.today);
    text +=
        fmt::format("{}{}\n  recorded: {}\n  today:    {}\n",
                    change.agent.empty() ? "" : "agent " + change.agent + ": ",
                    one_line(change.what), change.recorded.empty() ? "(none)" : difference.first,
                    change.today.empty() ? "(none)" : difference.second);
  }
  text += fmt::format(
      "Changes: {}{}. Model calls: {} from the recording, {} live.", changes.size(),
      changes.size() > most_shown ? fmt::format(", of which {} are shown", most_shown) : "",
      recorded_calls, live_calls);
  if (flaw) text += fmt::format("\nThe run is flawed: {}.", *flaw);
  if (!unrun_tools.empty())
    text += fmt::format("\nTools that did not run: {}.", fmt::join(unrun_tools, ", "));
  return text;
}
