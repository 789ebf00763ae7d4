#pragma once

#include "actors/live/archive.hpp"
#include "actors/live/live_turn.hpp"
#include "memory/ledger.hpp"
#include "memory/sessions.hpp"
#include "trace/recorded_turns.hpp"

namespace tine::live {

/// A turn on its way to running, and what its end needs.
struct TurnPlan {
  LiveTurn::Setup setup;
  std::string id;
  /// Set if the user wrote this turn without having seen the last one: the cards before that.
  std::optional<Value> seen_items;
  std::int64_t run = 0;        ///< As it is stored in the ledger.
  bool has_new_model = false;  ///< Since it was recorded.

  struct Closing {
    std::string id;
    std::string user;
    std::string session;
    bool has_rows = false;
    std::int64_t run = 0;     ///< Of the turn's row.
    std::int64_t serial = 0;  ///< Of the session's row.
    bool keeps_searches = false;
  } closing;
};

/// What a turn reads and writes at its start and its end. Any thread may use it, and all of it
/// blocks. A session's trace is locked first, and its user's rows second.
class TurnArchive {
 public:
  struct Opening {
    std::optional<memory::TurnRow> earlier;  ///< The turn that has this key. Nothing was stored.
    bool made_others_due = false;
  };

  TurnArchive(const Archive& archive, const RuntimeOptions& options, const Application& application,
              const Rulebook& rulebook);

  /// Opens and locks the session's trace. A turn with no session gets a new one.
  void lock_session(TurnPlan& turn) const;
  /// Likewise, whoever's it is.
  TurnPlan lock_session(const std::string& session) const;
  /// Whether some process has its lock.
  bool is_locked(const std::string& session) const;

  void import_session(const TurnRequest& request) const;

  /// Begins a new turn, and recalls memory if that is due.
  Opening open_turn(TurnPlan& turn) const;
  /// Makes `turn` the one that is open in its trace. Returns why not, if that cannot go on.
  /// `accept` sees it rebuilt, and may throw before anything is stored.
  std::optional<std::string> reopen_turn(
      TurnPlan& turn,
      const std::function<void(const Rulebook& own, const Rulebook& today)>& accept = {});
  /// Whether the next request could miss something that `close_turn` stores.
  static bool is_urgent(const TurnPlan::Closing& turn, const TurnResult& result);
  void close_turn(const TurnPlan::Closing& turn, const TurnResult& result) const;

  /// On request, and not by expiring.
  bool was_ended(const std::string& session) const;
  std::optional<trace::RecordedTurn> record_of(const memory::TurnRow& turn) const;
  /// Whether its trace would hold the turn if that had ever begun.
  bool would_hold(const memory::TurnRow& turn) const;
  /// Whether its last turn was reported as failed.
  bool has_failed(const std::string& session) const;
  /// Empty unless its last turn is suspended.
  std::vector<PendingCall> pending_in(const std::string& session) const;

  /// These return `work(ledger, arguments...)`.
  template <class Work, class... Arguments>
  auto read_ledger(Work work, const Arguments&... arguments) const {
    return keeper_.read([&](const memory::Context& context) {
      return std::invoke(work, memory::Ledger(context), arguments...);
    });
  }

  /// For a change of one row, which needs no lock but its own.
  template <class Work, class... Arguments>
  void write_ledger(const std::string& session, Work work, const Arguments&... arguments) const {
    keeper_.write(memory::owner_of("", session), [&](const memory::Context& context) {
      std::invoke(work, memory::Ledger(context), arguments...);
    });
  }

  const Archive& archive() const { return archive_; }
  Editions& editions() { return editions_; }
  bool is_shared() const { return is_shared_; }

 private:
  std::optional<std::string> rebuild(TurnPlan& turn, std::int64_t& own_edits, bool& has_asked);
  std::optional<std::string> reclaim(TurnPlan& turn, std::int64_t own_edits, bool has_asked) const;
  void require_lock(Transaction& rows, TurnPlan& turn, bool has_row) const;

  const Archive& archive_;
  const memory::Keeper& keeper_;
  const Log& log_;
  const trace::Preamble preamble_;
  Editions editions_;
  bool is_shared_;
  bool defers_approvals_;
  bool has_memory_;
  bool keeps_searches_;
  bool lists_all_sessions_;
};

}  // namespace tine::live
