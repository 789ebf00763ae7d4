#pragma once

// What each agent of a recorded session was told and said, read without running any machine.

#include <filesystem>

#include "protocols/effects.hpp"
#include "tine/rerun.hpp"

namespace tine::replay {

struct Exchange {
  std::uint64_t request = 0;  ///< The digest of its history.
  std::vector<Message> news;  ///< What it adds to the agent's last request, replies aside.
  std::optional<ModelOutcome> outcome;  ///< Empty if its agent stopped waiting.
  std::int64_t began_us = 0;
};

struct AgentTranscript {
  std::vector<Exchange> exchanges;
  std::optional<Finding> finding;  ///< An executor's.
  std::int64_t end_us = 0;

  /// A join or a time limit ended it, so how far it got was a matter of timing.
  bool was_stopped() const {
    return finding &&
           (finding->status == ForkStatus::cancelled || finding->status == ForkStatus::timed_out);
  }
};

template <class Outcome>
struct AskedOf {
  AgentId agent;
  std::string tool;
  Value arguments;
  std::optional<Outcome> outcome;
};

struct TurnTranscript {
  AgentId id;
  TurnStarted start;
  std::shared_ptr<const Blueprint> blueprint;
  std::map<AgentId, AgentTranscript> agents;
  std::vector<AskedOf<Message>> tool_calls;
  std::vector<AskedOf<Decided>> approvals;
  std::optional<EndTurn> ending;
};

struct Transcript {
  std::string user;
  std::vector<TurnTranscript> turns;
};

/// Throws if the trace cannot be read, or holds no turn.
Transcript read_transcript(const std::filesystem::path& file);

/// The turns are paired in order. A change that many agents share is given once.
std::vector<Rerun::Change> changes_between(const Transcript& recorded, const Transcript& today);

}  // namespace tine::replay
