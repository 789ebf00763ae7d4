#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "tine/journal.hpp"

namespace tine::server {

/// Lets the server lock a session, write to its ledger under that lock, and then pass the lock on
/// to the runtime. Without that, two replicas could each run one request.
class Handover final : public JournalStore {
 public:
  explicit Handover(std::shared_ptr<JournalStore> traces) : traces_(std::move(traces)) {}

  /// Until the result goes, this thread's next `open` of the session gets that journal, which must
  /// not be used after it. Throws `session_busy`.
  std::shared_ptr<const Journal> hold(const std::string& session);

  std::unique_ptr<Journal> open(const std::string& session, bool named) override;
  std::unique_ptr<const Journal> peek(const std::string& session) override {
    return traces_->peek(session);
  }
  void erase(const std::string& session) override { traces_->erase(session); }
  std::vector<std::string> idle_since(std::int64_t unix_ms) override {
    return traces_->idle_since(unix_ms);
  }

 private:
  std::unique_ptr<Journal> take(const std::string& session);

  std::shared_ptr<JournalStore> traces_;
  std::mutex mutex_;
  std::map<std::pair<std::thread::id, std::string>, std::unique_ptr<Journal>> held_;
};

}  // namespace tine::server
