#include "tine/runtime.hpp"

#include <condition_variable>
#include <mutex>

#include <fmt/format.h>

#include "actors/live/archive.hpp"
#include "actors/live/assembly.hpp"
#include "actors/live/housekeeper.hpp"
#include "actors/live/loop_thread.hpp"
#include "actors/live/make_blueprint.hpp"
#include "actors/remote/gateway.hpp"
#include "actors/turn_state.hpp"
#include "actors/valid_options.hpp"
#include "llm/scheduler.hpp"
#include "memory/forgetting.hpp"
#include "memory/recall.hpp"
#include "postgres/census.hpp"
#include "postgres/store.hpp"
#include "protocols/errors.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

constexpr int disk_threads = 2;

void check_id(std::string_view kind, const std::string& id) {
  constexpr std::size_t max_id_bytes = 256;
  if (one_line(id, max_id_bytes) == id) return;
  throw Exception(ErrorCode::bad_input,
                  fmt::format("a {} id must be one line of UTF-8, of at most {} bytes and with no "
                              "space at either end",
                              kind, max_id_bytes));
}

void check_request(const TurnRequest& request, const Limits& limits) {
  if (trim(request.text).empty()) throw Exception(ErrorCode::bad_input, "the request is empty");
  if (std::ssize(request.text) > limits.request_bytes) {
    throw Exception(ErrorCode::bad_input,
                    fmt::format("the request has {} bytes, and limits.request_bytes allows {}",
                                request.text.size(), limits.request_bytes));
  }
  if (!is_utf8(request.text)) throw Exception(ErrorCode::bad_input, "the request is not UTF-8");
  check_id("session", request.session);
  check_id("user", request.user);
  check_id("request", request.id);
}

std::string require_user(const std::string& user) {
  check_id("user", user);
  if (user.empty()) {
    throw Exception(ErrorCode::bad_input, "an anonymous user has no long-term memory");
  }
  return user;
}

/// Counts the turns in flight.
class Admission {
 public:
  explicit Admission(int limit) : limit_(limit) {}

  void enter() {
    const std::scoped_lock lock(mutex_);
    if (closed_) throw Exception(ErrorCode::cancelled, "the runtime is closing");
    if (count_ == limit_) {
      throw Exception(ErrorCode::overloaded,
                      fmt::format("{} turns are running (limits.turns_in_flight)", limit_));
    }
    ++count_;
  }

  void leave() {
    const std::scoped_lock lock(mutex_);
    if (--count_ == 0) empty_.notify_all();
  }

  /// Waits for the turns in flight. Their callbacks may still try to start others.
  void close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    empty_.wait(lock, [this] { return count_ == 0; });
  }

 private:
  int limit_;
  int count_ = 0;
  bool closed_ = false;
  std::mutex mutex_;
  std::condition_variable empty_;
};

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
        rules_(live::make_blueprint(application_, options_.limits, options_.provider->identity(),
                                    options_.context)),
        preamble_(rules_.blueprint()),
        gates_(application_, options_.limits, options_.approve, options_.tool_threads),
        admission_(options_.limits.turns_in_flight),
        tool_pool_(options_.tool_threads, options_.limits.queued_tools),
        disk_pool_(disk_threads, 0) {
    const live::LoopThread::Shared shared{application_,  rules_,     *options_.provider,
                                          options_.log,  tool_pool_, disk_pool_,
                                          prefix_guard_, gates_,     options_.on_model_call};
    for (int i = 0; i < options_.threads; ++i) {
      loops_.push_back(std::make_unique<live::LoopThread>(shared));
    }
    share_rate_limit();
    if (!options_.cluster.listen.empty()) gateway_.emplace(options_.cluster, loops_);
    housekeeper_.emplace(
        *loops_.front(),
        live::Housekeeper::Setup{shared, archive_.keeper(), archive_.curator_journals(),
                                 application_.memory && options_.memory.curate,
                                 options_.on_session_end, [this] { archive_.apply_retention(); }});
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    shutdown_.request_stop();
    admission_.close();
  }

  Turn start(TurnRequest request, Listener listener) {
    check_request(request, options_.limits);
    const auto state = std::make_shared<Turn::State>();
    Setup setup = make_setup(std::move(request), std::move(listener), state);
    admit([&] {
      archive_.lock_session(setup, preamble_);
      if (!setup.trace->has_open_turn() || !resume_first(setup)) begin(std::move(setup));
    });
    return Turn(state);
  }

  std::optional<Turn> resume(const std::string& session, Listener listener,
                             Credentials credentials) {
    const auto state = std::make_shared<Turn::State>();
    Setup setup = make_setup({.session = session,
                              .user = archive_.owner_of(session),
                              .credentials = std::move(credentials)},
                             std::move(listener), state);
    archive_.lock_session(setup, preamble_);
    if (!setup.trace->has_open_turn()) return std::nullopt;
    if (const auto obstacle = archive_.reopen_turn(setup, rules_)) {
      throw Exception(ErrorCode::bad_input, "the open turn cannot be resumed: " + *obstacle);
    }
    admit([&] { launch(std::move(setup)); });
    return Turn(state);
  }

  void import_session(const std::string& id, const std::string& user,
                      const std::vector<Message>& earlier) {
    check_id("session", id);
    check_id("user", user);
    if (id.empty()) throw Exception(ErrorCode::bad_input, "the session needs an id");
    archive_.import_session(id, user, earlier, preamble_);
  }

  std::size_t live_actors() const {
    std::size_t count = 0;
    for (const auto& loop : loops_) count += loop->live_actors();
    return count;
  }

  const live::Archive& archive() const { return archive_; }
  live::Housekeeper& housekeeper() { return *housekeeper_; }
  const std::optional<remote::Gateway>& gateway() const { return gateway_; }

 private:
  using Setup = live::LiveTurn::Setup;

  /// With the other runtimes that use the same database and model.
  void share_rate_limit() {
    llm::Scheduler* scheduler = options_.provider->scheduler();
    auto database = postgres::database_of(archive_.keeper().store());
    if (!database || scheduler == nullptr || !scheduler->has_rate()) return;
    const ModelIdentity& model = rules_.blueprint().model;
    census_.emplace(std::move(database), model.provider + '/' + model.model,
                    std::bind_front(&llm::Scheduler::share_among, scheduler));
  }

  Setup make_setup(TurnRequest request, Listener listener,
                   const std::shared_ptr<Turn::State>& state) {
    return {.request = std::move(request),
            .listener = std::move(listener),
            .cancel = state->cancel,
            .on_end = [this, state](TurnResult result) {
              admission_.leave();
              state->end(std::move(result), options_.log);
            }};
  }

  /// Once `launch_turn` has returned, the turn's end gives its place back.
  void admit(const std::function<void()>& launch_turn) {
    admission_.enter();
    try {
      launch_turn();
    } catch (...) {
      admission_.leave();
      throw;
    }
  }

  void begin(Setup setup) {
    if (archive_.open_turn(setup)) housekeeper_->wake();
    launch(std::move(setup));
  }

  void launch(Setup setup) {
    loops_[next_loop_++ % loops_.size()]->start(std::move(setup), shutdown_.get_token());
  }

  /// Finishes the session's open turn with no listener, and then begins `next`. False if it cannot
  /// go on.
  bool resume_first(Setup& next) {
    Setup open{.request = next.request,
               .sync_answer = true,
               .trace = std::move(next.trace),
               .cancel = next.cancel};
    const auto obstacle = archive_.reopen_turn(open, rules_);
    if (options_.log) {
      options_.log(LogLevel::warning,
                   "the session's last turn was cut short; " +
                       (obstacle ? "it is closed as interrupted, because " + *obstacle
                                 : "finishing it first"));
    }
    if (obstacle) {
      next.trace = std::move(open.trace);
      return false;
    }
    next.seen_items = open.resumed->start.session.shown_items;
    open.on_end = [this, waiting = std::make_shared<Setup>(std::move(next))](TurnResult first) {
      waiting->on_end =
          [on_end = std::move(waiting->on_end),
           resumed = std::make_shared<const TurnResult>(std::move(first))](TurnResult result) {
            result.resumed = resumed;
            on_end(std::move(result));
          };
      disk_pool_.post([this, waiting] { begin_later(std::move(*waiting)); });
    };
    launch(std::move(open));
    return true;
  }

  /// With no caller left to throw to, an error is the turn's result.
  void begin_later(Setup setup) {
    const auto on_end = setup.on_end;
    TurnResult failure{.answer = {TurnStatus::failed}, .session = setup.request.session};
    try {
      archive_.lock_session(setup, preamble_);
      begin(std::move(setup));
    } catch (...) {
      failure.error = to_error(std::current_exception(), ErrorCode::storage);
      on_end(std::move(failure));
    }
  }

  const RuntimeOptions options_;
  const live::Archive archive_;
  const Application application_;
  const Rulebook rules_;
  const trace::Preamble preamble_;

  live::PrefixGuard prefix_guard_;
  const live::ToolGates gates_;
  Admission admission_;
  std::stop_source shutdown_;
  std::atomic<std::size_t> next_loop_ = 0;
  // The pools post their results to the loops, so they end first.
  std::vector<std::unique_ptr<live::LoopThread>> loops_;
  net::BlockingPool tool_pool_;
  net::BlockingPool disk_pool_;
  std::optional<live::Housekeeper> housekeeper_;
  std::optional<postgres::Census> census_;
  std::optional<remote::Gateway> gateway_;
};

Storage open_storage(const std::filesystem::path& data_dir) {
  return live::storage_for({.data_dir = data_dir});
}

Runtime::Runtime(Application application, RuntimeOptions options)
    : impl_(std::make_unique<Impl>(std::move(application), std::move(options))) {}

Runtime::~Runtime() = default;

Turn Runtime::start(TurnRequest request, Listener listener) {
  return impl_->start(std::move(request), std::move(listener));
}

std::optional<Turn> Runtime::resume(const std::string& session, Listener listener) {
  return resume(session, std::move(listener), {});
}

std::optional<Turn> Runtime::resume(const std::string& session, Listener listener,
                                    Credentials credentials) {
  return impl_->resume(session, std::move(listener), std::move(credentials));
}

void Runtime::import_session(const std::string& id, const std::string& user,
                             const std::vector<Message>& earlier) {
  impl_->import_session(id, user, earlier);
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
  return impl_->archive().session(id);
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
  return impl_->archive().keeper().write(memory::remember, require_user(user), statement);
}

std::vector<std::string> Runtime::forget(const std::string& user, const std::string& key_or_word) {
  return impl_->archive().forget(require_user(user), key_or_word);
}

void Runtime::forget_user(const std::string& user) {
  impl_->archive().forget_user(require_user(user));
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
