#pragma once

#include <memory>
#include <optional>
#include <string>

#include "memory/keeper.hpp"
#include "protocols/events.hpp"
#include "tine/runtime.hpp"

namespace tine::live {

/// Sorts by time, and cannot be guessed.
std::string new_session_id();

/// `options.storage`, with the data folder's parts for those that it lacks. Throws if a memory
/// option is not valid or the folder cannot be used.
Storage storage_for(const RuntimeOptions& options);

/// What a turn in that session starts from. A name that is used again starts from nothing, in the
/// same trace.
SessionState state_for(const SessionRow& row, SessionState stored);

/// All that a runtime stores: the traces, which hold each session's history, and the database,
/// which holds its life and long-term memory. Any thread may use it.
class Archive {
 public:
  Archive(const RuntimeOptions& options, Storage storage, const Application& application);

  /// Throws `bad_input` if there is no such session.
  std::string owner_of(const std::string& session) const;

  /// Throws `bad_input` if there is no such session.
  void end_session(const std::string& id) const;

  Json sessions(const std::optional<std::string>& user) const;
  Json session(const std::string& id) const;

  std::vector<std::string> forget(const std::string& user, const std::string& what) const;
  void forget_user(const std::string& user) const;

  Json fetch_original(const Json& arguments, const ToolContext& context) const;

  /// Erases old traces, sessions, messages and keys. It spares sessions that are open, running or
  /// still to be curated.
  void apply_retention() const;

  const memory::Keeper& keeper() const { return keeper_; }
  JournalStore& journals() const { return *journals_; }
  JournalStore& curator_journals() const { return *curator_journals_; }

 private:
  void erase_old_traces(UnixMs time) const;
  void erase_old_rows(UnixMs time) const;
  SessionRow session_row(const std::string& id) const;

  UnixMs retention_ms_;
  std::int64_t page_tokens_;
  std::shared_ptr<JournalStore> journals_;
  std::shared_ptr<JournalStore> curator_journals_;
  memory::Keeper keeper_;
};

}  // namespace tine::live
