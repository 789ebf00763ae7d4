#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/live/loop_thread.hpp"
#include "memory/keeper.hpp"

namespace tine::live {

/// Does what falls due between turns: it expires sessions, publishes their ends, erases old traces
/// and hosts the curator's runs. The store is its only queue, so a kill loses nothing and any
/// process may go on. Its state lives on one event loop; the public functions may be called from
/// any other thread.
class Housekeeper {
 public:
  struct Setup {
    LoopThread::Shared shared;
    const memory::Keeper& keeper;
    JournalStore& journals;  ///< For the curator's traces.
    bool curates;
    std::function<void(const SessionEnd&)> subscriber;
    net::Task apply_retention;  ///< It blocks.
  };

  Housekeeper(LoopThread& thread, Setup setup);
  Housekeeper(const Housekeeper&) = delete;
  Housekeeper& operator=(const Housekeeper&) = delete;

  /// Stops the runs under way, which stay queued.
  ~Housekeeper();

  /// Looks for work now. `when_idle` runs on the loop once nothing is left that could be done now.
  void wake(net::Task when_idle = {});

 private:
  struct Agenda {
    std::vector<SessionRow> due;
    std::vector<SessionRow> unannounced;
    std::optional<UnixMs> next_deadline;
  };

  struct Failure {
    SessionRow session;
    bool was_last_try = false;
  };

  void sweep();
  Agenda read_agenda(const std::vector<SessionRow>& announced,
                     const std::vector<Failure>& failed) const;
  void follow(const Agenda& agenda);
  void announce(const SessionRow& session);
  void curate(const SessionRow& session);
  void start_run(const SessionRow& session, std::unique_ptr<trace::SessionTrace> trace);
  void end_run(const SessionRow& session, const std::optional<Error>& error);
  void settle();
  void warn(const std::string& line) const;

  LoopThread& thread_;
  Setup setup_;
  const Rulebook rulebook_;
  const trace::Preamble preamble_;
  std::unique_ptr<ModelClient> model_;
  PrefixGuard prefix_guard_;
  std::optional<Services> services_;
  std::stop_source stopping_;
  std::promise<void> stopped_;

  Publish publish_;
  int deliveries_ = 0;  ///< Published, and not yet handled by a subscriber.
  bool sweeping_ = false;
  UnixMs next_erasure_ = 0;  ///< Used by one sweep at a time.
  bool sweep_again_ = false;
  bool closing_ = false;
  std::unique_ptr<Pending> timer_;
  std::vector<net::Task> when_idle_;

  std::map<std::string, std::int64_t> runs_;  ///< By user: each sees what the one before it kept.
  std::uint64_t runs_begun_ = 0;
  std::map<std::string, std::uint64_t> last_runs_;  ///< The number of each waiting user's last run.
  std::map<std::int64_t, UnixMs> resting_until_;
  // For the next sweep to store.
  std::vector<SessionRow> announced_;
  std::vector<Failure> failed_;
  net::BlockingPool store_pool_{2, 0};  ///< Its own, so that a slow store holds up no turn's sync.
};

}  // namespace tine::live
