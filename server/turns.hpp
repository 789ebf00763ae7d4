#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <set>
#include <unordered_map>

#include "server/event_log.hpp"
#include "server/handover.hpp"
#include "server/ledger.hpp"
#include "server/metrics.hpp"
#include "server/settings.hpp"
#include "tine/runtime.hpp"
#include "tine/store.hpp"

namespace tine::server {

struct TurnOrder {
  std::string user;
  std::string text;
  std::string key;          ///< A repeat with the same one gets the same turn. Empty: none.
  std::string fingerprint;  ///< Of all that a repeat must have in common.
  /// Called only if the turn is new. It may throw `Refusal`.
  std::function<std::string()> session;
  std::vector<Message> earlier;  ///< For a session that is new.
  bool pinned = false;
  ChatForm form = ChatForm::none;
};

/// The runtime, and the turns that the server has taken on. Any thread may use it, and all but
/// `check_room` may block. What a user may not do is thrown as `Refusal`.
class Turns {
 public:
  /// Resumes the turns that the last run left unfinished, and from then on those of other replicas.
  Turns(Application application, RuntimeOptions options, const ServeLimits& limits,
        Metrics& metrics);

  Runtime& runtime() { return runtime_; }
  const Storage& storage() const { return storage_; }

  /// Empty if there is no such session. Another user's is refused as if there were none.
  std::optional<SessionRow> own_session(const std::string& user, const std::string& session) const;

  void check_room() const;
  std::shared_ptr<EventLog> start(const TurnOrder& order);
  std::shared_ptr<EventLog> find(const std::string& user, const std::string& turn);

  /// The turn's id; empty if none runs on any replica.
  std::string running_in(const std::string& session);
  /// Waits until it has ended. False if none ran.
  bool cancel_in(const std::string& session);
  /// Hanging up is how chat clients stop an answer, so the turn is cancelled when the result goes.
  /// One that sent an Idempotency-Key may come back, and gets null.
  std::shared_ptr<void> cancel_on_hang_up(const Request& request, const EventLog& log);
  /// A new one for a chat that is unknown, edited or regenerated, or whose session cannot go on.
  std::string session_for_chat(const std::string& user, const std::string& chat);
  void forget_user(const std::string& user);

  std::size_t running() const;
  bool is_draining() const;
  /// True if PostgreSQL has not answered for the time of a lease.
  bool is_cut_off() const;
  /// Takes no more turns, and waits. Those that are left stay open in their traces, and their
  /// readers are told so. False if there are any.
  bool drain(std::chrono::milliseconds time);

 private:
  struct Taken {
    Ledger::Entry entry;
    std::shared_ptr<EventLog> log;
    std::stop_source cancel;
    std::optional<std::stop_callback<net::Task>> on_cancel;
    std::atomic<bool> is_left_open = false;
    std::set<std::string> executors;  ///< That run. Used on the turn's loop.
  };

  struct KeptLog {
    std::shared_ptr<EventLog> log;
    std::optional<std::int64_t> serial;  ///< The ledger's, once the turn has ended.
  };

  std::shared_ptr<Taken> take(const Ledger::Entry& entry, bool needs_room);
  void release(const Taken& taken, bool keeps_log);
  Listener listener_for(const std::shared_ptr<Taken>& taken);
  void follow(const Turn& turn, const std::shared_ptr<Taken>& taken);
  void close(const Taken& taken, const TurnResult& result);
  std::shared_ptr<EventLog> log_of(const Ledger::Entry& entry);
  std::shared_ptr<EventLog> repeat(const Ledger::Entry& earlier, const TurnOrder& order);
  TurnResult recorded_result(const Ledger::Entry& entry) const;
  void check_room_locked() const;
  std::mutex& lock_for(const std::string& turn);
  void warn(const std::string& line) const;

  // In adoption.cpp: the turns of an earlier run, or of another replica.
  void resume(const Ledger::Entry& entry);
  std::shared_ptr<EventLog> watch(const Ledger::Entry& entry);
  bool cancel_elsewhere(const std::string& session);
  void patrol(const std::stop_token& stop);
  void look_around();

  const ServeLimits limits_;
  Metrics& metrics_;
  const Log log_;
  const Storage storage_;
  const std::shared_ptr<Handover> handover_;
  const std::chrono::milliseconds lease_;
  Ledger ledger_;
  std::array<std::mutex, 64> key_locks_;  ///< So that two copies of a request start one turn.

  mutable std::mutex mutex_;
  std::condition_variable ended_;
  std::unordered_map<std::string, std::shared_ptr<Taken>> running_;  ///< By session.
  std::unordered_map<std::string, KeptLog> logs_;                    ///< By turn.
  std::deque<std::string>
      finished_;  ///< The latest, whose logs are kept for readers who come back.
  bool is_draining_ = false;
  /// By turn: those that another replica runs, and that a reader here waits for.
  std::map<std::string, std::pair<Ledger::Entry, std::shared_ptr<EventLog>>> watched_;
  std::atomic<std::chrono::steady_clock::time_point> last_look_ = std::chrono::steady_clock::now();
  /// The patrol's: since when each turn that this replica cannot resume is left to the others.
  std::map<std::string, std::chrono::steady_clock::time_point> passed_over_;

  net::BlockingPool closing_;  ///< Keeps the ledger's writes off the runtime's loops.
  Runtime runtime_;            ///< After all that its turns use, since they end as it does.
  std::jthread patrol_;
};

}  // namespace tine::server
