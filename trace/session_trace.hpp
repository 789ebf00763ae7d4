#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "protocols/effects.hpp"
#include "tine/journal.hpp"
#include "tine/log.hpp"
#include "trace/checkpoint.hpp"
#include "trace/encoder.hpp"

namespace tine::trace {

/// A blueprint's two records, encoded once for all sessions.
struct Preamble {
  explicit Preamble(const Blueprint& blueprint);

  std::string prefix;
  std::string settings;
  std::uint64_t prefix_id;
  std::uint64_t settings_id;
};

/// Where a model call's next attempt stands. One that goes out at once as the first has no record.
enum class CallStage { held, queued, sent };

/// Writes one turn into a session's trace. Records gather in memory until `flush`.
class SessionTrace final : private Definitions {
 public:
  /// Picks the session up at its last checkpoint, dropping a torn last line. Throws if the trace
  /// is damaged or another user's.
  SessionTrace(std::unique_ptr<Journal> journal, const std::string& session,
               const std::string& user, const Preamble& preamble, const Log& log);

  int turn() const { return past_.turns + 1; }
  const SessionState& state() const { return past_.state; }

  bool is_new() const { return past_.turns == 0; }

  bool has_open_turn() const { return past_.has_open_turn; }
  const std::string& open_turn_id() const { return past_.open_turn_id; }
  /// Set if the open turn is suspended.
  const std::vector<PendingCall>& pending() const { return past_.pending; }

  bool has_same_blueprint() const {
    return past_.prefix_id == prefix_id_ && past_.settings_id == settings_id_;
  }
  /// What follows belongs to the open turn instead of a new one, under the blueprint that it had.
  void reopen_turn();
  /// The reopened turn goes on with another model, which `preamble` names.
  void change_model(const Preamble& preamble);

  /// Gives a new session its past, as a turn of its own.
  void start_from(const SessionState& state);

  void record(const AgentId& agent, std::int64_t at_us, const Event& event,
              std::span<const Effect> effects);

  /// No step, since no machine learns of it.
  void record_retry(const AgentId& agent, std::int64_t at_us, const FailedAttempt& attempt);
  void record_stage(const AgentId& agent, std::int64_t at_us, CallStage stage);

  /// Ends the turn with what the next one starts from. Returns the record's position.
  std::uint64_t checkpoint(const SessionState& state);

  /// Leaves the turn open, until someone decides on these calls.
  void suspend(std::span<const PendingCall> calls);

  /// Says that the steps so far were copied from `origin`, and that their turn goes on under this
  /// blueprint.
  void mark_branch(const std::string& origin, std::size_t step);

  /// Throws `storage` if the write fails.
  void flush();

  Journal& journal() { return *journal_; }

 private:
  void define(std::uint64_t id, const Message& message) override;
  void define(std::uint64_t id, const Value& value) override;
  void define(const History& history) override;

  void write_history(const History& history, const History& base);
  /// Starts the line that defines `id`, unless an earlier line does.
  bool begin_definition(std::string_view type, std::uint64_t id);
  void add_line(std::string_view open_object);

  std::unique_ptr<Journal> journal_;
  std::uint64_t prefix_id_;
  std::uint64_t settings_id_;
  Resumption past_;
  Positions positions_;
  std::uint64_t last_sum_;
  std::string unwritten_;
  std::string step_line_;
  std::string definition_line_;
};

}  // namespace tine::trace
