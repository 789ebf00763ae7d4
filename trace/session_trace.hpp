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

/// Writes one turn into a session's trace. Records gather in memory until `flush`.
class SessionTrace final : private Definitions {
 public:
  /// Picks the session up at its last checkpoint, dropping a torn last line. Throws if the trace
  /// is damaged or another user's.
  SessionTrace(std::unique_ptr<Journal> journal, const std::string& session,
               const std::string& user, const Preamble& preamble, const Log& log);

  int turn() const { return past_.turns + 1; }
  const SessionState& state() const { return past_.state; }

  bool has_open_turn() const { return past_.has_open_turn; }

  bool has_same_blueprint() const {
    return past_.prefix_id == preamble_.prefix_id && past_.settings_id == preamble_.settings_id;
  }
  /// What follows belongs to the open turn instead of a new one.
  void reopen_turn() { --past_.turns; }

  void record(const AgentId& agent, std::int64_t at_us, const Event& event,
              std::span<const Effect> effects);

  /// Ends the turn with what the next one starts from.
  void checkpoint(const SessionState& state);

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
  const Preamble& preamble_;
  Resumption past_;
  Positions positions_;
  std::uint64_t last_sum_;
  std::string unwritten_;
  std::string step_line_;
  std::string definition_line_;
};

}  // namespace tine::trace
