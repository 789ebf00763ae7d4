#pragma once

#include <memory>
#include <optional>
#include <string>

#include "actors/live/live_turn.hpp"
#include "memory/keeper.hpp"

namespace tine::live {

/// Sorts by time, and cannot be guessed.
std::string new_session_id();

/// `options.storage`, with the data folder's parts for those that it lacks. Throws if a memory
/// option is not valid or the folder cannot be used.
Storage storage_for(const RuntimeOptions& options);

/// All that a runtime stores: the traces, which hold each session's history, and the database,
/// which holds its life and long-term memory. Any thread may use it.
class Archive {
 public:
  Archive(const RuntimeOptions& options, Storage storage, const Application& application);

  /// Opens and locks the session's trace. A turn with no session gets a new one.
  void lock_session(LiveTurn::Setup& turn, const trace::Preamble& preamble) const;

  void import_session(const std::string& id, const std::string& user,
                      const std::vector<Message>& earlier, const trace::Preamble& preamble) const;

  /// Makes `turn` the one that a crash cut short. Returns why not, if that cannot go on.
  std::optional<std::string> reopen_turn(LiveTurn::Setup& turn, const Rulebook& rules) const;

  /// Begins a new turn, and recalls memory if that is due. True if this made work for the curator.
  bool open_turn(LiveTurn::Setup& turn) const;

  /// Throws `bad_input` if there is no such session.
  std::string owner_of(const std::string& session) const;

  /// Throws `bad_input` if there is no such session.
  void end_session(const std::string& id) const;

  Json sessions(const std::optional<std::string>& user) const;
  Json session(const std::string& id) const;

  std::vector<std::string> forget(const std::string& user, const std::string& what) const;
  void forget_user(const std::string& user) const;

  Json fetch_original(const Json& arguments, const ToolContext& context) const;

  /// Erases old traces, sessions and messages. It spares sessions that are open, running or still
  /// to be curated.
  void apply_retention() const;

  const memory::Keeper& keeper() const { return keeper_; }
  JournalStore& curator_journals() const { return *curator_journals_; }

 private:
  void erase_old_traces(UnixMs time) const;
  void erase_old_rows(UnixMs time) const;
  SessionRow session_row(const std::string& id) const;
  void record_searches_at_close(LiveTurn::Setup& turn, std::int64_t session) const;

  const Log& log_;
  UnixMs retention_ms_;
  bool has_memory_;
  bool keeps_searches_;
  std::int64_t page_tokens_;
  bool lists_all_sessions_;
  std::shared_ptr<JournalStore> journals_;
  std::shared_ptr<JournalStore> curator_journals_;
  memory::Keeper keeper_;
};

}  // namespace tine::live
