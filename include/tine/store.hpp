#pragma once

// Sessions, the curator's queue and long-term memory. A store keeps rows and decides nothing.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine {

/// Milliseconds since 1970.
using UnixMs = std::int64_t;

/// A name that is used again after its session ended gets a new row.
struct SessionRow {
  std::int64_t id = 0;
  std::string name;
  std::string user;
  UnixMs opened_ms = 0;
  bool reuses_name = false;
  UnixMs active_ms = 0;
  UnixMs expires_ms = 0;
  std::int64_t turns = 0;
  std::optional<UnixMs> ended_ms;
  bool expired = false;
  bool unannounced = false;      ///< It has ended, and no application has been told yet.
  std::optional<UnixMs> due_ms;  ///< When the curator should look at it.
  std::int64_t failures = 0;
  bool needs_model =
      false;  ///< A real model held it, so offline rules do not take its job unasked.
  std::int64_t read_up_to = 0;  ///< The last message that the curator has taken in.
};

/// Ids rise in the order in which messages were stored, across all sessions.
struct MessageRow {
  std::int64_t id = 0;
  std::string user;
  std::int64_t session = 0;
  UnixMs at_ms = 0;
  bool is_search = false;  ///< Something that was searched for, not the user's own words.
  std::string text;
};

struct EntryRow {
  std::string user;
  std::string key;
  bool hard = false;
  std::string text;
  std::string quote;
  std::vector<std::string> keywords;
  std::vector<std::string> scope;
  UnixMs at_ms = 0;
  std::int64_t message = 0;            ///< The latest that said it: only a later one may undo it.
  std::vector<std::int64_t> sessions;  ///< That taught it.
};

/// A topic (layer 0), a theme (1 and 2) or an important memory (3).
struct NoteRow {
  std::int64_t id = 0;
  std::string user;
  std::int64_t layer = 0;
  std::string text;
  UnixMs at_ms = 0;
  std::int64_t session = 0;           ///< Of a topic.
  std::vector<std::int64_t> sources;  ///< The notes that it sums up.
  std::int64_t lineage = 0;           ///< The first theme of those that say the same.
  bool clustered = false;
};

struct UserRow {
  std::string user;
  std::int64_t revision = 0;  ///< Rises when the user edits their memory.
  /// For each forgotten slug: the last "message" that may not teach it again, and the "revision".
  Json tombstones = Json::object();
  Json profile = Json::object();
  std::vector<std::int64_t> unscored;  ///< Topics that the profile has yet to take in.
};

class Transaction {
 public:
  virtual ~Transaction() = default;

  /// These insert or replace, and give a new row its id.
  virtual void put(SessionRow& row) = 0;
  virtual void put(MessageRow& row) = 0;
  virtual void put(NoteRow& row) = 0;
  virtual void put(EntryRow& row) = 0;
  virtual void put(UserRow& row) = 0;

  virtual void erase(const MessageRow& row) = 0;
  virtual void erase(const NoteRow& row) = 0;
  virtual void erase(const EntryRow& row) = 0;
  /// Every row of that user.
  virtual void erase_user(const std::string& user) = 0;

  virtual std::optional<SessionRow> session(std::int64_t id) = 0;
  virtual std::optional<SessionRow> latest_session(const std::string& name) = 0;
  /// Oldest first; of all users if none is given.
  virtual std::vector<SessionRow> sessions(const std::optional<std::string>& user) = 0;
  virtual std::vector<SessionRow> queued_sessions(const std::string& user) = 0;
  /// So that no backlog shuts out other users, it should give only the first few of each user.
  virtual std::vector<SessionRow> sessions_due(UnixMs now, bool has_model, int most) = 0;
  virtual std::vector<SessionRow> sessions_past_expiry(UnixMs now, int most) = 0;
  virtual std::vector<SessionRow> sessions_unannounced(int most) = 0;
  /// When a session next falls due or expires.
  virtual std::optional<UnixMs> next_deadline(UnixMs now) = 0;

  /// Oldest first.
  virtual std::vector<MessageRow> unread_messages(const SessionRow& session, int most) = 0;
  /// Newest first. A negative `most` means all.
  virtual std::vector<MessageRow> latest_messages(const std::string& user, bool searches,
                                                  int most) = 0;
  virtual std::vector<NoteRow> latest_notes(const std::string& user, int layer, int most) = 0;
  /// Oldest first.
  virtual std::vector<NoteRow> unclustered_notes(const std::string& user, int layer, int most) = 0;
  /// No message, past or erased, has a higher id.
  virtual std::int64_t last_message_id() = 0;

  virtual std::vector<EntryRow> entries(const std::string& user) = 0;
  /// An empty row for a user who has none.
  virtual UserRow user(const std::string& user) = 0;

  // Retention. A store that leaves these as they are keeps its rows for ever.

  /// Those that ended before `time` and that the curator is done with, by id from `after_id` on.
  virtual std::vector<SessionRow> sessions_done(UnixMs /*time*/, std::int64_t /*after_id*/,
                                                int /*most*/) {
    return {};
  }
  virtual void erase_session(const SessionRow& /*row*/) {}
  /// Those from before `time`, but not each user's `kept` latest, nor those of a session that is
  /// open or that the curator has yet to read.
  virtual void erase_old_messages(UnixMs /*time*/, bool /*searches*/, int /*kept*/) {}
};

/// Any thread may use it. Failures throw `storage`, and an exception undoes the transaction.
class Store {
 public:
  using Work = std::function<void(Transaction&)>;

  virtual ~Store() = default;
  virtual void read(const Work& work) = 0;
  /// Runs alone among the writers of all processes.
  virtual void write(const Work& work) = 0;
  /// Changes only the rows of `owner`, so it need wait only for writers that name the same.
  virtual void write_for(const std::string& /*owner*/, const Work& work) { write(work); }
  /// Removes the last traces of erased rows from the disk.
  virtual void scrub() = 0;
};

}  // namespace tine
