#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "memory/sqlite.hpp"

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
  };

  explicit Ledger(const std::filesystem::path& file);

  std::optional<Entry> find(const std::string& turn);
  std::vector<Entry> unfinished();
  void add(const Entry& entry);
  /// Unless it is empty, `chat` is from now on the one that continues the session.
  void finish(const Entry& entry, const std::string& chat);
  void erase(const std::string& turn);
  void erase_owner(const std::string& owner);

  /// Empty if there is none.
  std::string session_of(const std::string& chat);

 private:
  std::vector<Entry> run(std::string_view sql, const std::vector<std::string>& texts);
  void sweep_if_due();

  std::mutex mutex_;
  memory::Database database_;
  std::time_t next_sweep_s_ = 0;
};

}  // namespace tine::server
