#pragma once

#include <optional>
#include <string>
#include <vector>

#include "memory/context.hpp"
#include "memory/sql.hpp"

namespace tine::memory {

/// It holds ids and hashes alone. The trace says how the turn went.
struct TurnRow {
  std::string id;
  std::string owner;  ///< See `owner_hash`.
  std::string session;
  std::string fingerprint;  ///< Of the request.
  std::int64_t run = 0;     ///< New each time that it starts or is resumed.
  std::int64_t at_s = 0;    ///< Of its start, or of its end.
  bool is_done = false;
  bool waits = false;         ///< For an approval.
  bool is_cancelled = false;  ///< With `is_done`: it was given up, and its trace still has it open.
};

std::string owner_hash(const std::string& user);

/// The turns that are open, and those that ended within a day. A store of the user's own has none:
/// nothing is found in it, and nothing kept.
class Ledger {
 public:
  explicit Ledger(const Context& context);

  bool exists() const { return sql_ != nullptr; }

  /// Until the transaction ends, whatever other lock that has.
  void lock(const std::string& id) const;
  std::optional<TurnRow> find(const std::string& id) const;
  /// These find open ones alone.
  std::vector<TurnRow> of_user(const std::optional<std::string>& user) const;
  std::optional<TurnRow> in_session(const std::string& session) const;
  std::vector<TurnRow> cancelled() const;
  /// Those that may have nobody to run them. In PostgreSQL, some of those whose lease has run out.
  std::vector<TurnRow> unattended() const;

  /// It runs from now on, and no other turn of its session is open. A row that is there keeps its
  /// fingerprint.
  void open(const TurnRow& turn) const;
  void close(const std::string& id) const;
  void give_up(const std::string& id) const;
  /// It changes nothing if another run has begun since.
  void suspend(const std::string& id, std::int64_t run) const;
  void cancel(const std::string& id) const;
  /// The session has ended, so nothing in it can be approved.
  void close_waiting(const std::string& session) const;

  void erase(const TurnRow& turn) const;
  void erase_user(const std::string& user) const;
  bool has_old_rows() const;
  void erase_old_rows() const;

 private:
  std::vector<TurnRow> select(std::string_view condition, const Cells& arguments = {}) const;
  void send(std::string_view statement, const Cells& arguments) const;

  Sql* sql_;
  std::int64_t now_s_;
};

}  // namespace tine::memory
