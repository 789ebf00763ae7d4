#include "server/viewer.hpp"

#include <chrono>

#include <fmt/format.h>

#include "actors/replay/replay.hpp"
#include "protocols/digest.hpp"
#include "server/viewer_turn.hpp"
#include "trace/journal_stream.hpp"

namespace tine::server {
namespace {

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
    if (const auto* stop = std::get_if<Stop>(&step.event)) json["reason"] = stop->reason.message;
    if (const auto* timer = std::get_if<TimerFired>(&step.event))
      json["timer"] = timers[{step.agent, timer->id}];
    if (const auto* crash = std::get_if<ChildCrashed>(&step.event))
      json["about"] = crash->child.text();
    if (const auto* lag = std::get_if<Lagging>(&step.event)) json["about"] = lag->executor.text();
    for (const Effect& effect : step.effects()) {
      ++effects[tag_of(effect)];
      if (const auto* spawn = std::get_if<Spawn>(&effect))
        json["starts"].push_back(spawn->child.text());
      if (const auto* stop = std::get_if<StopChild>(&effect)) json["reason"] = stop->reason.message;
      if (const auto* timer = std::get_if<SetTimer>(&effect))
        timers[{step.agent, timer->id}] = timer->round         ? "deadline"
                                          : timer->then_ms > 0 ? "warning"
                                                               : "limit";
    }
    json["effects"] = effects;
    by_turn[AgentId::of_turn(step.agent.turn())].push_back(std::move(json));
  }

  std::map<AgentId, AgentId> merges;  ///< The last of each agent.
  std::map<std::pair<AgentId, EffectId>, std::string_view> timers;
  std::map<AgentId, Json> by_turn;
};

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

Json viewer_data(const std::function<std::unique_ptr<std::istream>()>& open_trace, bool is_held) {
  trace::Timeline timeline = trace::read_timeline(*open_trace());
  if (is_held) trace::mark_running(timeline, unix_ms_now());
  const bool is_running =
      !timeline.turns.empty() && timeline.turns.back().root().status == "running";
  Steps steps;
  try {
    trace::read(*open_trace(), steps);
  } catch (const Exception& cause) {
    if (timeline.damage.empty() || cause.error().code == ErrorCode::cancelled) throw;
  }
  RequestTables tables;
  Json data{{"version", 1},
            {"session", timeline.session},
            {"user", timeline.user},
            {"damage", timeline.damage},
            {"turns", Json::array()},
            {"replay", is_running ? Json{{"status", "pending"}} : replay_json(*open_trace())}};
  for (const trace::TurnRun& turn : timeline.turns) {
    Json& json = data["turns"].emplace_back(viewer_turn(turn, tables));
    json["title"] = title_of(timeline, turn);
    json["steps"] = std::move(steps.by_turn[turn.id]);
  }
  data["messages"] = std::move(tables.messages);
  data["prefixes"] = std::move(tables.prefixes);
  return data;
}

Response run_response(const ListedTrace& trace, const Request& request) {
  const std::unique_ptr<const Journal> journal = trace.open();
  if (!journal || !is_trace(*journal))
    throw Refusal(404, "not_found", "there is no such trace, or it has been erased");
  const std::string stamp = fmt::format("{}-{:x}", journal->size(), digest(trace.stamp));
  // A turn that runs gets longer although nothing is written.
  if (!trace.is_held && request.parameter("unless") == stamp) return {204};
  try {
    Json data = viewer_data(
        [&] { return std::make_unique<trace::JournalStream>(*journal, request.hang_up); },
        trace.is_held);
    data["id"] = trace.id;
    data["group"] = trace.group;
    data["stamp"] = trace.is_held ? "" : stamp;
    return json_response(data);
  } catch (const Exception& cause) {
    // The reader names the line that it cannot use. Any other failure is the store's, and may pass.
    if (!std::string_view(cause.what()).starts_with("line ")) throw;
    throw Refusal(422, "storage", cause.what());
  }
}

std::string title_of(const trace::Timeline& timeline, const trace::TurnRun& turn) {
  const trace::AgentRun& root = turn.root();
  if (root.role == "curator") return "The curator reads session " + timeline.session;
  if ((!root.task.empty() && !turn.is_shard) || root.forks.empty()) return root.task;
  const trace::ForkRun& fork = root.forks.front();
  const std::string& first = turn.agents.at(fork.executors.front()).label;
  if (turn.is_shard) {
    return fmt::format("Shard {}: {} row{}, from {}",
                       timeline.session.substr(timeline.session.rfind('-') + 1), fork.demands,
                       fork.demands == 1 ? "" : "s", first);
  }
  return fork.demands == 1 ? first : fmt::format("{} and {} more demands", first, fork.demands - 1);
}

bool is_trace(const Journal& journal) {
  constexpr std::string_view start = R"({"type":"start")";
  return journal.size() > 0 && journal.read(0, start.size()) == start;
}

UnixMs unix_ms_now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace tine::server
