#include "server/viewer.hpp"

#include <ranges>

#include <boost/describe/enum_to_string.hpp>

#include "actors/replay/replay.hpp"
#include "prompts/budget.hpp"
#include "protocols/json.hpp"
#include "protocols/names.hpp"
#include "protocols/result_json.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"
#include "trace/timeline.hpp"

namespace tine::server {
namespace {

constexpr std::size_t max_detail_bytes = 2000;

template <class Variant>
std::string_view tag_of(const Variant& message) {
  return std::visit([](const auto& alternative) { return alternative.tag; }, message);
}

/// The agent that sent it; none for what comes from outside.
AgentId sender_of(const trace::RecordedStep& step) {
  const Event& event = step.event;
  if (const auto* fork = std::get_if<ForkFinished>(&event)) return fork->child;
  const bool is_from_parent = std::holds_alternative<ExecutorStarted>(event) ||
                              std::holds_alternative<MergeStarted>(event) ||
                              std::holds_alternative<Stop>(event);
  return is_from_parent ? step.agent.parent() : AgentId();
}

struct Steps final : trace::Visitor {
  void on_start(const std::string& /*session*/, const std::string& /*user*/) override {}
  void on_blueprint(const Blueprint& /*blueprint*/, int /*behaviour*/) override {}
  void on_torn_line() override {}

  void on_step(const trace::RecordedStep& step) override {
    Json json{{"n", step.number},
              {"agent", step.agent.text()},
              {"us", step.at_us},
              {"event", tag_of(step.event)}};
    json["from"] =
        (std::holds_alternative<MergeFinished>(step.event) ? merges[step.agent] : sender_of(step))
            .text();
    if (std::holds_alternative<MergeStarted>(step.event)) merges[step.agent.parent()] = step.agent;
    std::map<std::string_view, int> effects;
    for (const Effect& effect : step.effects()) ++effects[tag_of(effect)];
    json["effects"] = effects;
    by_turn[AgentId::of_turn(step.agent.turn())].push_back(std::move(json));
  }

  std::map<AgentId, AgentId> merges;  ///< The last of each agent.
  std::map<AgentId, Json> by_turn;
};

class Tables {
 public:
  /// The position of its last message, which names the one before; -1 if it is empty.
  int add(const History& history) {
    std::vector<History> missing;
    History known = history;
    for (; !positions_.contains(known.digest()); known = known.without_last())
      missing.push_back(known);
    int last = positions_.at(known.digest());
    for (const History& one : std::views::reverse(missing)) {
      const Message& message = one.back();
      std::string text = message.content;
      for (const ToolCall& call : message.calls)
        text.append(text.empty() ? "" : "\n").append(call.name + ' ') += call.arguments;
      messages.push_back({{"after", last},
                          {"role", boost::describe::enum_to_string(message.role, "")},
                          {"text", text},
                          {"tokens", guess_tokens(message)}});
      last = positions_[one.digest()] = static_cast<int>(messages.size()) - 1;
    }
    return last;
  }

  int add(const Blueprint& blueprint) {
    const auto [entry, is_new] = blueprints_.try_emplace(&blueprint, prefixes.size());
    if (!is_new) return entry->second;
    std::string text;
    for (const auto& [name, description, parameters] : blueprint.prefix.tools)
      text.append(name)
          .append(": ")
          .append(description)
          .append(" ")
          .append(dump_json(parameters)) += '\n';
    const PartSizes sizes = prompts::sizes_of(blueprint.prefix);
    prefixes.push_back({{"text", blueprint.prefix.system + "\n\n" + text},
                        {"tokens", sizes.instructions + sizes.tools}});
    return entry->second;
  }

  Json messages = Json::array();
  Json prefixes = Json::array();

 private:
  std::unordered_map<std::uint64_t, int> positions_{{0, -1}};
  std::map<const Blueprint*, int> blueprints_;
};

Json span_json(const trace::Span& span, Tables& tables) {
  Json json{{"name", span.name},
            {"step", span.step},
            {"end_step", span.end_step},
            {"start_us", span.start_us},
            {"end_us", span.end_us ? Json(*span.end_us) : Json()},
            {"input", clip(span.input, max_detail_bytes)},
            {"output", clip(span.output, max_detail_bytes)},
            {"error", span.error ? span.error->message : ""}};
  if (span.request == 0) return json;
  json["request"] = {
      {"n", span.request},
      {"prefix", tables.add(*span.blueprint)},
      {"last", tables.add(span.history)},
      {"input_tokens", span.usage.input_tokens},
      {"cached_tokens", cached_share(span.usage) ? Json(span.usage.cached_tokens) : Json()}};
  return json;
}

Json replay_json(std::istream& trace) {
  try {
    const auto at = replay::run(trace).divergence;
    if (!at) return {{"status", "exact"}};
    return {{"status", "diverged"},
            {"step", at->step},
            {"recorded", at->difference.first},
            {"replayed", at->difference.second}};
  } catch (const Exception& cause) {
    if (cause.error().code == ErrorCode::cancelled) throw;
    return {{"status", "impossible"}, {"cause", cause.what()}};
  }
}

}  // namespace

Json viewer_data(const std::function<std::unique_ptr<std::istream>()>& open_trace) {
  const trace::Timeline timeline = trace::read_timeline(*open_trace());
  Steps steps;
  try {
    trace::read(*open_trace(), steps);
  } catch (const Exception& cause) {
    if (timeline.damage.empty() || cause.error().code == ErrorCode::cancelled) throw;
  }
  Tables tables;
  Json turns = Json::array();
  for (const trace::TurnRun& turn : timeline.turns) {
    Json agents = Json::array();
    for (const trace::AgentRun* agent : turn.in_tree_order()) {
      Json spans = Json::array();
      for (const trace::Span& span : agent->spans) spans.push_back(span_json(span, tables));
      agents.push_back({{"id", agent->id.text()},
                        {"role", agent->role},
                        {"task", clip(agent->task, max_detail_bytes)},
                        {"status", agent->status},
                        {"start_us", agent->start_us},
                        {"end_us", agent->end_us},
                        {"critical", agent->is_critical},
                        {"spans", std::move(spans)}});
    }
    turns.push_back({{"id", turn.id.text()},
                     {"agents", std::move(agents)},
                     {"steps", std::move(steps.by_turn[turn.id])}});
  }
  return {{"version", 1},
          {"session", timeline.session},
          {"turns", std::move(turns)},
          {"messages", std::move(tables.messages)},
          {"prefixes", std::move(tables.prefixes)},
          {"replay", replay_json(*open_trace())}};
}

}  // namespace tine::server
