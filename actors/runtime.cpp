#include "tine/runtime.hpp"

#include <condition_variable>
#include <list>
#include <mutex>

#include "actors/jobs/job.hpp"
#include "actors/live/archive.hpp"
#include "actors/live/assembly.hpp"
#include "actors/live/call_spreader.hpp"
#include "actors/live/housekeeper.hpp"
#include "actors/live/loop_thread.hpp"
#include "actors/live/make_blueprint.hpp"
#include "actors/machines/join.hpp"
#include "actors/remote/gateway.hpp"
#include "actors/telemetry/exporter.hpp"
#include "actors/turns/requests.hpp"
#include "actors/turns/turn_service.hpp"
#include "actors/valid_options.hpp"
#include "llm/scheduler.hpp"
#include "memory/forgetting.hpp"
#include "memory/recall.hpp"
#include "postgres/rate_sharer.hpp"
#include "postgres/store.hpp"

namespace tine {
namespace {

constexpr int disk_threads = 2;
constexpr unsigned most_default_loops = 8;

using turns::check_id;

std::string require_user(const std::string& user) {
  check_id("user", user);
  if (user.empty()) {
    throw Exception(ErrorCode::bad_input, "an anonymous user has no long-term memory");
  }
  return user;
}

}  // namespace

class Runtime::Impl {
 public:
  Impl(Application application, RuntimeOptions options)
      : options_(valid_options(std::move(options))),
        archive_(options_, live::storage_for(options_), application),
        application_(
            live::assemble(std::move(application), options_.context,
                           {.forget =
                                [this](const std::string& user, const std::string& what) {
                                  return archive_.forget(require_user(user), what);
                                },
                            .fetch = std::bind_front(&live::Archive::fetch_original, &archive_)})),
        rulebook_(live::make_blueprint(application_, options_)),
        turn_archive_(archive_, options_, application_, rulebook_),
        gates_(application_, options_.limits, options_.approve, options_.defer_approvals,
               options_.tool_threads),
        turns_(options_, turn_archive_, loops_, [this] { housekeeper_->wake(); }),
        tool_pool_(options_.tool_threads, options_.limits.queued_tools),
        disk_pool_(disk_threads, 0) {
    check_join(application_.join, rulebook_, ErrorCode::bad_setting);
    if (!options_.telemetry.endpoint.empty()) exporter_.emplace(options_.telemetry, options_.log);
    const live::LoopThread::Shared shared = shared_by_loops();
    for (int i = 0; i < turn_loops(options_); ++i) {
      loops_.push_back(std::make_unique<live::LoopThread>(shared));
    }
    share_rate_limit(*options_.provider);
    if (options_.executor_provider && options_.executor_provider != options_.provider)
      share_rate_limit(*options_.executor_provider);
    if (!options_.cluster.listen.empty()) gateway_.emplace(options_.cluster, loops_);
    housekeeper_.emplace(
        *loops_.front(),
        live::Housekeeper::Setup{shared, archive_.keeper(), archive_.curator_journals(),
                                 application_.memory && options_.memory.curate,
                                 options_.on_session_end, [this] { archive_.apply_retention(); }});
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() { turns_.close(); }

  std::size_t live_actors() const {
    std::size_t count = 0;
    for (const auto& loop : loops_) count += loop->live_actors();
    return count;
  }

  jobs::Site job_site() {
    return {options_,
            application_,
            turn_archive_.editions(),
            loops_,
            postgres::database_of(archive_.keeper().store()),
            archive_.journals()};
  }

  const live::Archive& archive() const { return archive_; }
  const live::TurnArchive& turn_archive() const { return turn_archive_; }
  turns::TurnService& turn_service() { return turns_; }
  live::Housekeeper& housekeeper() { return *housekeeper_; }
  const std::optional<remote::Gateway>& gateway() const { return gateway_; }

 private:
  live::LoopThread::Shared shared_by_loops() {
    return {application_,
            rulebook_,
            *options_.provider,
            options_.log,
            tool_pool_,
            disk_pool_,
            prefix_guard_,
            gates_,
            options_.on_model_call,
            options_.executor_provider.get(),
            {options_.detailed_events, exporter_ ? &*exporter_ : nullptr},
            &spreader_};
  }

  /// Unless `threads` is set, this starts a loop for each further core.
  std::vector<const live::Services*> loops_for_calls() {
    const unsigned cores = std::min(std::thread::hardware_concurrency(), most_default_loops);
    try {
      while (options_.threads == 0 && spare_loops_.size() + 1 < cores)
        spare_loops_.push_back(std::make_unique<live::LoopThread>(shared_by_loops()));
    } catch (const std::exception& cause) {
      if (options_.log) options_.log(LogLevel::warning, cause.what());
    }
    std::vector<const live::Services*> all;
    for (const auto* loops : {&loops_, &spare_loops_}) {
      for (const auto& loop : *loops) all.push_back(&loop->services());
    }
    return all;
  }

  /// With the other runtimes that use the same database and model.
  void share_rate_limit(const Provider& provider) {
    llm::Scheduler* scheduler = provider.scheduler();
    auto database = postgres::database_of(archive_.keeper().store());
    if (!database || scheduler == nullptr || !scheduler->has_rate()) return;
    const ModelIdentity model = provider.identity();
    rate_sharers_.emplace_back(std::move(database), model.provider + '/' + model.model,
                               std::bind_front(&llm::Scheduler::share_among, scheduler));
  }

  const RuntimeOptions options_;
  const live::Archive archive_;
  const Application application_;
  const Rulebook rulebook_;
  live::TurnArchive turn_archive_;

  live::PrefixGuard prefix_guard_;
  const live::ToolGates gates_;
  std::optional<telemetry::Exporter> exporter_;
  turns::TurnService
      turns_;  ///< It outlasts the loops, where the last callbacks may still be running.
  live::CallSpreader spreader_{[this] { return loops_for_calls(); }};
  std::vector<std::unique_ptr<live::LoopThread>> spare_loops_;
  std::vector<std::unique_ptr<live::LoopThread>> loops_;
  // The pools post their results to the loops, so they end first.
  net::BlockingPool tool_pool_;
  net::BlockingPool disk_pool_;
  std::optional<live::Housekeeper> housekeeper_;
  std::list<postgres::RateSharer> rate_sharers_;
  std::optional<remote::Gateway> gateway_;
};

Storage open_storage(const std::filesystem::path& data_dir) {
  return live::storage_for({.data_dir = data_dir});
}

Runtime::Runtime(Application application, RuntimeOptions options)
    : impl_(std::make_unique<Impl>(std::move(application), std::move(options))) {
  impl_->turn_service().begin();
}

Runtime::~Runtime() = default;

Turn Runtime::start(TurnRequest request, Listener listener) {
  return impl_->turn_service().start(std::move(request), std::move(listener));
}

Turn Runtime::submit(TurnRequest request, Listener listener) {
  return impl_->turn_service().submit(std::move(request), std::move(listener));
}

JobReport Runtime::map(const Rows& rows, const JobOptions& options) {
  return jobs::run(impl_->job_site(), rows, options);
}

std::optional<Turn> Runtime::find_turn(const std::string& id,
                                       const std::optional<std::string>& user) {
  return impl_->turn_service().find(id, user);
}

Json Runtime::open_turns(const std::optional<std::string>& user) const {
  return {{"turns", impl_->turn_service().open_turns(user)}};
}

std::optional<Turn> Runtime::cancel(const std::string& session) {
  return impl_->turn_service().cancel(session);
}

Turn Runtime::decide(const std::string& session, std::vector<Decision> decisions, Listener listener,
                     Credentials credentials) {
  return impl_->turn_service().decide(session, std::move(decisions), std::move(listener),
                                      std::move(credentials));
}

void Runtime::leave_turns() {
  impl_->turn_service().leave_turns();
}

std::optional<Turn> Runtime::resume(const std::string& session, Listener listener) {
  return resume(session, std::move(listener), {});
}

std::optional<Turn> Runtime::resume(const std::string& session, Listener listener,
                                    Credentials credentials) {
  return impl_->turn_service().resume(session, std::move(listener), std::move(credentials));
}

void Runtime::import_session(const std::string& id, const std::string& user,
                             const std::vector<Message>& earlier) {
  check_id("session", id);
  check_id("user", user);
  if (id.empty()) throw Exception(ErrorCode::bad_input, "the session needs an id");
  turns::check_earlier(earlier);
  impl_->turn_archive().import_session({.session = id, .user = user, .earlier = earlier});
}

void Runtime::end_session(const std::string& id) {
  impl_->archive().end_session(id);
  impl_->housekeeper().wake();
}

bool Runtime::wait_for_curator(std::chrono::milliseconds timeout, const std::stop_token& stop) {
  struct Signal {
    std::mutex mutex;
    std::condition_variable_any changed;
    bool idle = false;
  };
  const auto signal = std::make_shared<Signal>();
  impl_->housekeeper().wake([signal] {
    const std::scoped_lock lock(signal->mutex);
    signal->idle = true;
    signal->changed.notify_all();
  });
  std::unique_lock lock(signal->mutex);
  return signal->changed.wait_for(lock, stop, timeout, [&] { return signal->idle; });
}

Json Runtime::sessions(const std::optional<std::string>& user) const {
  return {{"sessions", impl_->archive().sessions(user)}};
}

Json Runtime::session(const std::string& id) const {
  Json session = impl_->archive().session(id);
  session["open_turn"] = impl_->turn_service().open_turn_in(id);
  return session;
}

Json Runtime::memory(const std::string& user) const {
  return impl_->archive().keeper().read(memory::describe_user, require_user(user), false);
}

Json Runtime::export_memory(const std::string& user) const {
  Json all = impl_->archive().keeper().read(memory::describe_user, require_user(user), true);
  all.update(sessions(user));
  return all;
}

std::string Runtime::remember(const std::string& user, const Statement& statement) {
  return impl_->archive().keeper().write(require_user(user), memory::remember, user, statement);
}

std::vector<std::string> Runtime::forget(const std::string& user, const std::string& key_or_word) {
  return impl_->archive().forget(require_user(user), key_or_word);
}

void Runtime::forget_user(const std::string& user) {
  impl_->turn_service().cancel_all_of(require_user(user));
  impl_->archive().forget_user(user);
}

std::size_t Runtime::live_actors() const {
  return impl_->live_actors();
}

int Runtime::cluster_port() const {
  return impl_->gateway() ? impl_->gateway()->port() : 0;
}

int Runtime::workers() const {
  return impl_->gateway() ? impl_->gateway()->workers() : 0;
}

}  // namespace tine
