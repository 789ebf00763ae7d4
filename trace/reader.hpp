#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "protocols/effects.hpp"
#include "trace/decoder.hpp"

namespace tine::trace {

/// Valid during `on_step` only.
struct RecordedStep {
  std::size_t line = 0;
  std::size_t number = 0;  ///< Among the steps of the trace, from 1.
  AgentId agent;
  std::int64_t at_us = 0;  ///< Since the turn began.
  Event event;
  std::string_view effects_text;  ///< As `encode` wrote it.
  const Decoder* decoder = nullptr;

  /// Decoded on demand, since a replay that agrees needs only the text.
  std::vector<Effect> effects() const { return decoder->effects(Json::parse(effects_text)); }
};

class Visitor {
 public:
  virtual ~Visitor() = default;

  virtual void on_start(const std::string& session, const std::string& user) = 0;
  /// The blueprint for the steps that follow, and the behaviour version that recorded them.
  virtual void on_blueprint(const Blueprint& blueprint, int behaviour) = 0;
  virtual void on_step(const RecordedStep& step) = 0;
  /// The turn of the last step waits from here, until another step follows.
  virtual void on_suspended(const std::vector<PendingCall>& /*calls*/) {}
  /// Of the model call that the agent has under way.
  virtual void on_failed_attempt(const AgentId& /*agent*/, std::int64_t /*at_us*/,
                                 const FailedAttempt& /*attempt*/) {}
  /// That call's next attempt is "held", "queued" or "sent" from now on.
  virtual void on_call_stage(const AgentId& /*agent*/, std::int64_t /*at_us*/,
                             std::string_view /*stage*/) {}
  virtual void on_torn_line() = 0;
};

/// A line's checksum is wrong: the file was edited or damaged.
class ChangedFile : public Exception {
 public:
  explicit ChangedFile(const std::string& message) : Exception(ErrorCode::storage, message) {}
};

/// Reads a whole trace in order. Any damage but a torn last line throws `storage`, naming the line.
void read(std::istream& trace, Visitor& visitor);

}  // namespace tine::trace
