#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "memory/sql.hpp"

namespace tine::server {

/// How the client of a turn will name its conversation in the next request. Its numbers are stored.
enum class ChatForm {
  none = 0,      ///< By the session's id.
  whole = 1,     ///< By all its messages, with the answer as one completion gave it.
  streamed = 2,  ///< Likewise, with the answer as its chunks gave it.
  thread = 3,    ///< By its user's messages alone.
};

/// What must outlast a restart: the turns that were taken on, and the session that each chat has
/// reached. It holds ids and hashes alone, each for a day. Any thread may use it.
class Ledger {
 public:
  struct Entry {
    std::string turn;
    std::string owner;  ///< The hash of the user's id.
    std::string session;
    std::string fingerprint;  ///< Of the request.
    ChatForm form = ChatForm::none;
    bool is_done = false;
    std::int64_t serial = 0;  ///< Tells it from an erased one of the same turn.
  };

  /// In `shared`, which is PostgreSQL, or else in the file.
  Ledger(std::shared_ptr<memory::Sql> shared, const std::filesystem::path& file);

  bool is_shared() const { return is_shared_; }

  std::optional<Entry> find(const std::string& turn);
  /// Unfinished, and some of those whose lease has run out if the ledger is shared.
  std::vector<Entry> abandoned();
  /// False if there is one for that turn.
  bool add(Entry& entry);
  /// Unless it is empty, `chat` is from now on the one that continues the session.
  void finish(const Entry& entry, const std::string& chat);
  void erase(const Entry& entry);
  void erase_owner(const std::string& owner);

  /// Empty if there is none.
  std::string session_of(const std::string& chat);

  /// These are about other replicas' turns, so they find none in a file.
  std::optional<Entry> unfinished_in(const std::string& session);
  std::optional<Entry> cancel_in(const std::string& session);
  std::vector<Entry> cancelled();

 private:
  std::vector<Entry> select(std::string_view condition, const memory::Cells& arguments = {});
  void sweep_if_due();

  bool is_shared_;
  std::shared_ptr<memory::Sql> sql_;
  std::atomic<std::time_t> next_sweep_s_ = 0;
};

}  // namespace tine::server
