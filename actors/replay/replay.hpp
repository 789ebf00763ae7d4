#pragma once

#include <functional>
#include <istream>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/machines/agent.hpp"
#include "trace/difference.hpp"
#include "trace/reader.hpp"

namespace tine::replay {

/// The first step at which the machines did not do what the trace says.
struct Divergence {
  std::size_t line = 0;
  AgentId agent;
  std::size_t step = 0;
  trace::Difference difference;  ///< The recorded effect first, then the replayed one.
};

/// An agent as the end of the trace left it.
struct Suspended {
  std::unique_ptr<Agent> machine;

  std::vector<Effect> unanswered;  ///< Among them each Spawn whose child never started.
  std::list<Event> undelivered;    ///< Sent to it by another agent.
  std::vector<std::shared_ptr<Suspended>> children;
};

/// The last turn, as far as it got.
struct OpenTurn {
  TurnStarted start;
  Usage usage;
  int executors = 0;
  std::shared_ptr<Suspended> main_agent;  ///< Null if it had ended the turn, with `ending`.
  std::optional<EndTurn> ending;
};

struct Options {
  /// In place of the recorded blueprint. It must outlive the outcome.
  const Rulebook* rulebook = nullptr;
  /// Changes each recorded blueprint before it is used.
  std::function<void(Blueprint& blueprint)> amend;
  /// Skips all other turns.
  std::optional<int> only_turn;
  /// Sees each step that agreed with the recording, with its rebuilt effects.
  std::function<void(const Blueprint& blueprint, const trace::RecordedStep& step,
                     const std::vector<Effect>& effects)>
      observe;
};

struct Outcome {
  std::string session;
  std::vector<TurnResult> turns;      ///< Those that ended, and the last one if it is suspended.
  std::vector<ModelIdentity> models;  ///< Of each turn.
  std::size_t steps = 0;
  int unfinished_turns = 0;
  int older_turns = 0;  ///< Of an earlier behaviour version: read, and not decided again.
  bool was_torn = false;

  std::optional<Divergence> divergence;
  std::optional<OpenTurn> last_turn;  ///< Only with `Options::rulebook`.
};

/// Runs the real machines against a trace's events, with no model, tool or hook, and checks each
/// step's effects against the recording, wording aside. Throws `storage` if the trace is damaged or
/// was recorded by a later behaviour version.
Outcome run(std::istream& trace, const Options& options = {});

}  // namespace tine::replay
