#pragma once

#include <chrono>
#include <map>
#include <set>

#include "protocols/effects.hpp"
#include "trace/otlp.hpp"

namespace tine::live {
class LiveTurn;
}

namespace tine::telemetry {

/// Makes detailed events and spans of what one live agent does. It changes nothing of the turn.
class AgentWatch {
 public:
  /// Null if nobody would hear of it.
  static std::unique_ptr<AgentWatch> begin(live::LiveTurn& turn, const AgentId& agent);

  AgentWatch(live::LiveTurn& turn, AgentId agent);
  AgentWatch(const AgentWatch&) = delete;
  AgentWatch& operator=(const AgentWatch&) = delete;
  /// Ends the calls that are still open, and the agent's own span.
  ~AgentWatch();

  void see(const Event& event);
  void see(const Effect& effect);
  /// Once it is sure to run.
  void see_run(const RunTool& effect);
  /// Has the call that is about to go out tell its text.
  void listen_to(ModelCall& call);
  void see_retry(const Error& cause);

 private:
  void take(const CallModel& effect);
  void take(const CallHook& effect);
  void take(const AskApproval& effect);
  void take(const Report& effect);
  void take(const EndTurn& effect);
  void take(const ModelFinished& event);
  void take(const ToolFinished& event);
  void take(const HookReturned& event);
  void take(const Decided& event);
  void take(const ChildCrashed& event);
  template <class Other>
  void take(const Other& /*unused*/) {}

  /// A call that its machine refused never was an effect, so only the history shows it.
  void tell_refusals(const History& history);
  trace::OtlpSpan& open(EffectId id, trace::OtlpSpan::Kind kind, std::string name);
  void close(EffectId id, Progress ending);
  void close_all(const std::optional<Error>& cause);
  void end(std::string_view status, const std::optional<Error>& error);
  void tell(Progress event);

  live::LiveTurn& turn_;
  const bool tells_;
  trace::OtlpSpan own_;
  std::map<EffectId, trace::OtlpSpan> open_;
  std::size_t calls_ = 0;
  std::set<std::string> run_calls_;  ///< Since the last model call, by id.
  std::string model_call_;           ///< The last one's id.
  std::uint64_t last_request_ = 0;
  bool has_streamed_ = false;
};

}  // namespace tine::telemetry
