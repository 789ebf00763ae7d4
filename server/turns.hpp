#pragma once

#include <condition_variable>
#include <deque>
#include <unordered_map>

#include "memory/keeper.hpp"
#include "net/fair_pool.hpp"
#include "server/chat.hpp"
#include "server/kept_logs.hpp"
#include "server/metrics.hpp"
#include "server/run_index.hpp"
#include "server/settings.hpp"
#include "tine/runtime.hpp"
#include "tine/store.hpp"

namespace tine::server {

/// The conversation that a request belongs to.
struct Chat {
  ChatForm form = ChatForm::none;
  std::string user;
  std::string hash;  ///< Up to and with the request.
};

/// The runtime's turns, as HTTP gives them: with one log of events for all readers, and a limit of
/// their own. Any thread may use it, and all but `check_room` may block. What a user may not do is
/// thrown as `Refusal`.
class Turns {
 public:
  /// `held` is to last as long as the reader.
  using Respond =
      std::function<Response(const std::shared_ptr<EventLog>& log, std::shared_ptr<void> held)>;

  /// Takes over the turns that the last run left unfinished, and from then on other replicas'.
  Turns(Application application, RuntimeOptions options, const ServeLimits& limits,
        Metrics& metrics, Presenter presenter = {});

  Runtime& runtime() { return runtime_; }
  const Storage& storage() const { return storage_; }
  const ServeLimits& limits() const { return limits_; }
  const Presenter& presenter() const { return presenter_; }
  bool has_memory() const { return has_memory_; }
  const memory::Keeper& keeper() const { return keeper_; }
  /// Empty with a shared store.
  const std::filesystem::path& data_folder() const { return data_folder_; }
  RunIndexes& run_indexes() { return run_indexes_; }

  /// Empty if there is no such session. Another user's is refused as if there were none.
  std::optional<SessionRow> own_session(const std::string& user, const std::string& session) const;

  void check_room() const;
  /// `respond` is called once the turn has begun.
  Response start(TurnRequest request, const Chat& chat, bool cancels_on_hang_up, Respond respond);
  std::shared_ptr<EventLog> decide(const std::string& session, std::vector<Decision> decisions,
                                   const Chat& chat = {});
  std::shared_ptr<EventLog> find(const std::string& user, const std::string& turn);

  /// Waits until it has ended. False if none was open.
  bool cancel_in(const std::string& session);
  /// The same for the turn with that key, also if its request has yet to arrive here. Gives its id,
  /// unless there is no such turn.
  std::optional<std::string> cancel_request(const std::string& user, const std::string& key);
  void forget_user(const std::string& user);

  /// The response to whatever a handler has thrown.
  Response response_to(const std::exception_ptr& failure) const;

  std::size_t running() const;
  bool is_draining() const;
  /// Takes no more turns, and waits. Those that are left stay open in their traces, and their
  /// readers are told so. False if there were any.
  bool drain(std::chrono::milliseconds time);

 private:
  struct Followed {
    Turn turn;
    std::shared_ptr<EventLog> log;
    Chat chat;
  };

  RuntimeOptions with_hooks(RuntimeOptions options);
  void measure(const Turn& turn, bool is_resumed);
  void take_place(const std::string& turn, bool needs_room);
  void free_place(const std::string& turn);
  void check_room_locked() const;
  bool was_withdrawn(const std::string& turn) const;
  void wait_for_cancel(const Turn& turn) const;

  std::shared_ptr<EventLog> attach(const Turn& turn, const Chat& chat);
  void finish(const std::shared_ptr<Followed>& followed, const TurnResult& result);
  void link(const Chat& chat, const EventLog& log, const TurnResult& result) const;

  const ServeLimits limits_;
  Metrics& metrics_;
  const Log log_;
  const Storage storage_;
  const Presenter presenter_;
  const bool has_memory_;
  const memory::Keeper keeper_;
  const std::filesystem::path data_folder_;
  const std::chrono::milliseconds cancel_wait_;
  RunIndexes run_indexes_;

  mutable std::mutex mutex_;
  std::condition_variable freed_;
  std::unordered_map<std::string, int>
      places_;  ///< By turn: its requests being opened, and its run.
  std::unordered_map<std::string, std::shared_ptr<Followed>> followed_;  ///< By turn.
  KeptLogs kept_;
  std::deque<std::string> withdrawn_;  ///< The latest turns that were cancelled before they came.
  bool is_draining_ = false;

  net::FairPool linking_{4, 2};
  Runtime runtime_;  ///< After all that its turns use, since they end as it does.
};

}  // namespace tine::server
