#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "memory/sqlite.hpp"

namespace tine::server {

/// What must outlast a restart: the turns that were taken on, and the session that each chat has
/// reached. It holds ids and hashes alone, each for a day. Any thread may use it.
class Ledger {
 public:
  struct Entry {
    std::string turn;
    std::string session;
    std::string fingerprint;  ///< Of the request.
  };

  explicit Ledger(const std::filesystem::path& file);

  std::optional<Entry> find(const std::string& turn);
  std::vector<Entry> unfinished();
  void add(const Entry& entry);
  /// `chat` is the hash of the messages that would continue it, or empty.
  void finish(const Entry& entry, const std::string& chat);
  void erase(const std::string& turn);

  /// Once, since the session then moves on. Empty if there is none.
  std::string take_session(const std::string& chat);

 private:
  std::mutex mutex_;
  memory::Database database_;
  int additions_ = 0;
};

}  // namespace tine::server
