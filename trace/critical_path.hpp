#pragma once

// Where a turn's time went.

#include "trace/timeline.hpp"

namespace tine::trace {

/// A stretch of time in which an agent waited for one thing.
struct Phase {
  enum class Kind {
    place,        ///< Among the executors that may run at once.
    queue,        ///< For admission to the model, or for its cache to be written.
    held,         ///< Before the provider got the call: by a job's cap, or until a resume.
    failed,       ///< An attempt.
    pause,        ///< Before the next one.
    first_token,  ///< From when the last attempt went out.
    reply,
    unanswered,  ///< A model call with no outcome, from when it went out.
    tool,
    hook,
    approval,
    runtime,  ///< Between steps.
  };

  Kind kind = Kind::runtime;
  std::int64_t start_us = 0;
  std::int64_t end_us = 0;
  const AgentRun* agent = nullptr;
  const Span* span = nullptr;
  const Error* error = nullptr;  ///< Of a failed attempt, or of the one before a pause.
};

std::string_view to_string(Phase::Kind kind);

/// In order, and with no gaps.
std::vector<Phase> phases_of(const AgentRun& agent, const Span& span);

/// What the turn waited for at each moment, from its start to its end.
std::vector<Phase> critical_path(const TurnRun& turn);

}  // namespace tine::trace
