#include "actors/replay/transcript.hpp"

#include <fstream>
#include <unordered_set>

#include "trace/reader.hpp"

namespace tine::replay {
namespace {

class Transcriber final : public trace::Visitor {
 public:
  Transcript finish() { return std::move(transcript_); }

  void on_start(const std::string& /*session*/, const std::string& user) override {
    transcript_.user = user;
  }
  void on_blueprint(const Blueprint& blueprint, int /*behaviour*/) override {
    blueprint_ = std::make_shared<const Blueprint>(blueprint);
  }
  void on_torn_line() override {}

  void on_step(const trace::RecordedStep& step) override {
    if (const auto* start = std::get_if<TurnStarted>(&step.event); start != nullptr && blueprint_) {
      transcript_.turns.push_back({step.agent, *start, blueprint_});
      seen_ = {{step.agent, {start->session.history.digest()}}};
      open_.clear();
    }
    if (transcript_.turns.empty()) return;
    agent_ = step.agent;
    own().end_us = step.at_us;
    std::visit([this](const auto& event) { this->take(event); }, step.event);
    for (const Effect& effect : step.effects())
      std::visit([this](const auto& alternative) { this->take(alternative); }, effect);
  }

 private:
  TurnTranscript& turn() { return transcript_.turns.back(); }
  AgentTranscript& own() { return turn().agents[agent_]; }

  /// By this agent or by one above it.
  bool was_seen(const History& history) {
    for (AgentId agent = agent_;; agent = agent.parent()) {
      if (seen_[agent].contains(history.digest())) return true;
      if (agent.depth() == 0) return history.empty();
    }
  }

  void take(const CallModel& effect) {
    Exchange exchange{.request = effect.history.digest(), .began_us = own().end_us};
    for (History rest = effect.history; !was_seen(rest); rest = rest.without_last()) {
      seen_[agent_].insert(rest.digest());
      if (rest.back().role != Role::assistant) exchange.news.push_back(rest.back());
    }
    std::ranges::reverse(exchange.news);
    open(effect.id, own().exchanges, std::move(exchange));
  }
  void take(const RunTool& effect) {
    open(effect.id, turn().tool_calls, {agent_, effect.name, effect.arguments});
  }
  void take(const AskApproval& effect) {
    open(effect.id, turn().approvals, {agent_, effect.name, effect.arguments});
  }
  void take(const ModelFinished& event) { close(event.id, own().exchanges, event.outcome); }
  void take(const ToolFinished& event) { close(event.id, turn().tool_calls, event.result); }
  void take(const Decided& event) { close(event.id, turn().approvals, event); }
  void take(const Report& effect) {
    if (const auto* fork = std::get_if<ForkFinished>(&effect.event)) own().finding = fork->finding;
  }
  void take(const EndTurn& effect) { turn().ending = effect; }
  template <class Other>
  void take(const Other& /*unused*/) {}

  template <class Call>
  void open(EffectId id, std::vector<Call>& calls, Call call) {
    open_[{agent_, id}] = calls.size();
    calls.push_back(std::move(call));
  }
  template <class Call, class Outcome>
  void close(EffectId id, std::vector<Call>& calls, const Outcome& outcome) {
    if (const auto entry = open_.extract({agent_, id})) calls.at(entry.mapped()).outcome = outcome;
  }

  Transcript transcript_;
  std::shared_ptr<const Blueprint> blueprint_;
  AgentId agent_;
  std::map<AgentId, std::unordered_set<std::uint64_t>> seen_;
  std::map<std::pair<AgentId, EffectId>, std::size_t> open_;
};

}  // namespace

Transcript read_transcript(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (std::error_code ignored; !stream || std::filesystem::is_directory(file, ignored))
    throw Exception(ErrorCode::bad_input, "cannot read " + file.string());
  Transcriber transcriber;
  trace::read(stream, transcriber);
  Transcript transcript = transcriber.finish();
  if (transcript.turns.empty())
    throw Exception(ErrorCode::bad_input, file.string() + " holds no turn");
  return transcript;
}

}  // namespace tine::replay
