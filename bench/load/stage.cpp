#include "bench/load/stage.hpp"

#include <condition_variable>
#include <mutex>
#include <random>

#include <fmt/format.h>

#include "bench/load/process.hpp"
#include "bench/load/script.hpp"
#include "bench/load/server_metrics.hpp"
#include "bench/load/shaped_provider.hpp"
#include "bench/load/tool_watch.hpp"
#include "protocols/errors.hpp"
#include "protocols/findings.hpp"

namespace tine::load {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t max_samples = 400;
constexpr int turns_before_giving_up = 5;

Clock::duration seconds(double count) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(count));
}

bool is_hopeless(ErrorCode code) {
  using enum ErrorCode;
  return code == unreachable || code == tls || code == unauthorized || code == no_credit ||
         code == unknown_model;
}

struct RunningTurn {
  Clock::time_point intended_start;
  std::int64_t planned_executors = 0;
  std::int64_t running = 0;
  bool has_failure = false;
  std::map<std::string, std::vector<Clock::time_point>, std::less<>> ends_by_fork;
  std::optional<std::stop_callback<std::function<void()>>> cancel;
};

/// What the stage has asked of one model.
struct QuotaUse {
  /// 0 if no limit is known.
  double allowed_turns_per_s(std::int64_t turns) const {
    const auto tokens = usage.input_tokens - (limit.counts_cached_tokens ? 0 : usage.cached_tokens);
    const auto share = [](std::int64_t used, double of) {
      return of > 0 ? static_cast<double>(used) / of : 0;
    };
    const double minutes =
        std::max(share(usage.model_calls, limit.requests), share(tokens, limit.input_tokens));
    return minutes > 0 ? static_cast<double>(turns) / (60 * minutes) : 0;
  }

  RateLimit limit;
  Usage usage;
};

class StageRun {
 public:
  StageRun(const Stage& stage, const Rig& rig) : stage_(stage), rig_(rig), random_(rig.seed) {
    std::vector<double> weights;
    for (const TurnPlan& turn : stage.workload.turns) {
      weights.push_back(turn.weight);
      planned_executors_.push_back(std::llround(size_of(turn.main, 0).executors));
    }
    pick_plan_ = {weights.begin(), weights.end()};
    if (!rig.served.urls.empty()) {
      served_.emplace(rig.served);
      return;
    }
    if (rig.runtime != nullptr) return;
    RuntimeOptions options = rig.make_options();
    const bool is_one_model = options.executor_provider == options.provider;
    options.provider = watched(options.provider);
    if (auto& executors = options.executor_provider; executors)
      executors = is_one_model ? options.provider : watched(executors);
    runtime_.emplace(rig.application != nullptr ? tools_.watched(*rig.application)
                                                : application_for(stage.workload, salt_),
                     std::move(options));
  }
  StageRun(const StageRun&) = delete;
  StageRun& operator=(const StageRun&) = delete;

  /// A runtime that lives on must have no turn left that would report here.
  ~StageRun() {
    if (rig_.runtime == nullptr) return;
    leaving_.request_stop();
    std::unique_lock lock(mutex_);
    left_ = 0;
    changed_.wait(lock, [this] { return in_flight_ == 0 && refilling_ == 0; });
  }

  StageResult run() {
    reset_memory();
    const double idle_megabytes = resident_megabytes();
    const double earlier_peak = peak_megabytes();
    // First, since the warm-up's sockets may leave it no descriptor.
    std::optional<MetricsWatch> metrics;
    if (rig_.server) metrics.emplace(*rig_.server, rig_.http);
    drive(stage_.warmup_turns);
    if (metrics) metrics->restart();
    is_warming_up_ = false;
    StageResult result = drive(stage_.turns);
    if (metrics) result.server_metrics = metrics->finish();
    result.idle_megabytes = idle_megabytes;
    result.was_served = served_.has_value();
    // Where the peak cannot be reset, the samples have to do.
    if (peak_megabytes() > earlier_peak) result.peak_megabytes = peak_megabytes();
    return result;
  }

 private:
  std::shared_ptr<const Provider> watched(std::shared_ptr<const Provider> provider) {
    QuotaUse& use = quota_uses_.emplace_back(rig_.rate_limit);
    Shaping shaping{.is_stand_in = rig_.stand_in != nullptr, .has_admission = rig_.has_admission};
    if (rig_.stand_in != nullptr) {
      shaping.plan = [this](const History& history) {
        return rig_.stand_in->reply_to(history, stage_.forks);
      };
    } else if (rig_.application == nullptr) {
      shaping.plan = [this](const History& history) {
        const PlannedCall call(stage_.workload, history);
        return PlannedReply{call.output_tokens(), [call] { return call.reply(); }};
      };
    }
    shaping.on_call = [this, &use](const ModelOutcome& outcome, int planned_tokens) {
      const std::scoped_lock lock(mutex_);
      result_.tally.add_call(outcome);
      result_.tally.planned_output_tokens += planned_tokens;
      has_had_reply_ = has_had_reply_ || outcome.reply;
      use.usage += outcome.usage;
    };
    shaping.on_quotas = [this, &use](const llm::Quotas& told) {
      const std::scoped_lock lock(mutex_);
      if (told.requests) use.limit.requests = told.requests->per_minute;
      if (told.tokens) use.limit.input_tokens = told.tokens->per_minute;
    };
    return shaped_provider(std::move(provider), std::move(shaping));
  }

  StageResult drive(std::int64_t turns) {
    std::unique_lock lock(mutex_);
    result_ = {};
    complete_ms_ = 0;
    for (QuotaUse& use : quota_uses_) use.usage = {};
    left_ = turns;
    began_ = last_start_ = last_end_ = next_sample_ = Clock::now();
    next_progress_ = began_ + 1s;
    cutoff_ = began_ + seconds(stage_.duration_s);
    const double cpu_before = cpu_seconds();
    const double erasing_before = erasing_s_;
    const double cpu_wait_before = cpu_wait_seconds();
    early_turns_ = late_turns_ = {};
    for (int i = 0; i < stage_.concurrency; ++i) refill(lock);
    Clock::time_point arrival = began_;
    for (std::size_t arrivals = 0; !rig_.stop.stop_requested();) {
      const bool more_arrive = stage_.concurrency == 0 && left_ > 0 && arrival < cutoff_;
      if (!more_arrive && in_flight_ == 0) break;
      if (Clock::now() >= next_sample_) take_sample(lock);
      if (more_arrive && Clock::now() >= arrival) {
        start(arrival, lock);
        arrival += gap_after(arrivals++);
        continue;
      }
      changed_.wait_until(lock, rig_.stop,
                          more_arrive ? std::min(arrival, next_sample_) : next_sample_,
                          [&] { return !more_arrive && in_flight_ == 0; });
    }
    left_ = 0;
    result_.tally.cpu_s = cpu_seconds() - cpu_before - (erasing_s_ - erasing_before);
    Tally& tally = result_.tally;
    tally.cpu_wait_s = std::max(cpu_wait_seconds() - cpu_wait_before, 0.0);
    const auto since_start = [this](Clock::time_point time) {
      return std::chrono::duration<double>(time - began_).count();
    };
    // A rate is kept up until the next turn would have been due.
    const double arrivals_s = stage_.rate > 0 ? since_start(std::min(arrival, cutoff_)) : 0;
    const bool was_stopped = rig_.stop.stop_requested();
    tally.wall_s =
        std::max(since_start(was_stopped ? Clock::now() : last_end_), was_stopped ? 0 : arrivals_s);
    tally.paced_s = was_stopped ? tally.wall_s : paced_seconds(arrivals_s);
    if (arrivals_s > 0 && !was_stopped)
      result_.offered_turns_per_s = static_cast<double>(tally.turns()) / arrivals_s;
    result_.unfinished_turns = in_flight_;
    result_.loaded_s = arrivals_s > 0 && !was_stopped ? arrivals_s : since_start(last_start_);
    tally.tools = tools_.take();
    for (const QuotaUse& use : quota_uses_) {
      const double allowed = use.allowed_turns_per_s(tally.turns());
      if (double& least = result_.quota_turns_per_s; allowed > 0 && (least == 0 || allowed < least))
        least = allowed;
    }
    take_sample(lock, true);
    return result_;
  }

  /// If turns are served more slowly than they come, each waits longer than the one before.
  double paced_seconds(double arrivals_s) const {
    const Json early_ms = early_turns_.percentile(50);
    const Json late_ms = late_turns_.percentile(50);
    if (early_ms.is_null() || late_ms.is_null()) return result_.tally.wall_s;
    constexpr double between_medians = 0.75;
    const double behind_s =
        (late_ms.get<double>() - early_ms.get<double>()) / 1000 / between_medians;
    return std::clamp(arrivals_s + behind_s, arrivals_s, result_.tally.wall_s);
  }

  void note_pace(Clock::time_point intended, Clock::duration time) {
    if (stage_.rate == 0) return;
    const Clock::duration span =
        seconds(std::min(static_cast<double>(stage_.turns) / stage_.rate, stage_.duration_s));
    if (intended - began_ < span / 4) early_turns_.add(time);
    if (intended - began_ >= span * 3 / 4) late_turns_.add(time);
  }

  Clock::duration gap_after(std::size_t arrival) {
    if (stage_.rate > 0)
      return seconds(rig_.poisson ? std::exponential_distribution(stage_.rate)(gaps_)
                                  : 1 / stage_.rate);
    // A recording that is played again starts after its average pause.
    const std::vector<TurnPlan>& turns = stage_.workload.turns;
    const std::size_t at = arrival % turns.size();
    const double gap_s =
        at + 1 < turns.size()
            ? turns[at + 1].at_s - turns[at].at_s
            : turns.back().at_s / static_cast<double>(std::max<std::size_t>(at, 1));
    return seconds(gap_s / rig_.speed);
  }

  /// Starts a turn in place of one that has ended.
  void refill(std::unique_lock<std::mutex>& lock) {
    while (stage_.concurrency > 0 && left_ > 0 && Clock::now() < cutoff_ &&
           !rig_.stop.stop_requested()) {
      if (start(Clock::now(), lock)) return;
    }
  }

  bool start(Clock::time_point intended, std::unique_lock<std::mutex>& lock) {
    const Workload& workload = stage_.workload;
    const std::int64_t number = next_number_++;
    const std::size_t plan = workload.kind == Workload::Kind::recorded
                                 ? (result_.tally.turns() + in_flight_) % workload.turns.size()
                                 : pick_plan_(random_);
    --left_;
    ++in_flight_;
    last_start_ = Clock::now();
    result_.tally.start_lag.add(Clock::now() - intended);
    lock.unlock();
    const auto turn = std::make_shared<RunningTurn>(intended, planned_executors_[plan]);
    std::optional<Error> refusal;
    try {
      launch(turn, plan, number);
    } catch (...) {
      refusal = to_error(std::current_exception(), ErrorCode::internal);
    }
    lock.lock();
    if (!refusal) return true;
    --in_flight_;
    last_end_ = Clock::now();
    result_.tally.failed_turns.add(*refusal);
    return false;
  }

  void launch(const std::shared_ptr<RunningTurn>& turn, std::size_t plan, std::int64_t number) {
    const auto on_progress = [this, turn](const Progress& progress) { note(*turn, progress); };
    const auto on_end = [this, turn](const TurnResult& result) { end(*turn, result); };
    std::string text = request_text(stage_.workload, plan, number);
    if (served_) {
      const auto on_retry = [this](const Error& error) {
        const std::scoped_lock lock(mutex_);
        result_.tally.retries.add(error);
      };
      return served_->start(fmt::format("load-{}-{}", salt_, number), std::move(text),
                            {on_progress, on_retry, on_end});
    }
    const Turn started =
        (runtime_ ? *runtime_ : *rig_.runtime)
            .start({.text = std::move(text), .credentials = rig_.credentials}, on_progress);
    if (!runtime_) turn->cancel.emplace(leaving_.get_token(), [started] { started.cancel(); });
    started.then(on_end);
  }

  void note(RunningTurn& turn, const Progress& progress) {
    const bool starts = progress.kind == Progress::Kind::fork_started;
    if (!starts && progress.kind != Progress::Kind::fork_finished) return;
    const std::scoped_lock lock(mutex_);
    // An executor that was still queued ends without having started.
    const int change = starts ? 1 : (turn.running > 0 ? -1 : 0);
    turn.running += change;
    executors_in_flight_ += change;
    result_.peak_executors = std::max(result_.peak_executors, executors_in_flight_);
    most_since_sample_ = std::max(most_since_sample_, executors_in_flight_);
    if (starts) return;
    ++result_.tally.executors;
    --turn.planned_executors;
    turn.ends_by_fork[progress.agent.substr(0, progress.agent.rfind('/'))].push_back(Clock::now());
    if (const Finding& finding = progress.fork->finding; finding.error && !finding.lost) {
      turn.has_failure = true;
      result_.tally.failed_executors.add(*finding.error);
    }
  }

  void end(RunningTurn& turn, const TurnResult& result) {
    const Clock::time_point now = Clock::now();
    turn.cancel.reset();
    std::unique_lock lock(mutex_);
    Tally& tally = result_.tally;
    if (!runtime_) {
      tally.usage += result.usage;
      has_had_reply_ = has_had_reply_ || !result.error;
    } else if (!rig_.keeps_traces) {
      spent_traces_.push_back(result.trace);
    }
    const Clock::duration time = now - turn.intended_start;
    if (!result.error) note_pace(turn.intended_start, time);
    if (result.error) {
      tally.failed_turns.add(*result.error);
      if (!has_had_reply_ && is_hopeless(result.error->code) &&
          tally.turns() >= turns_before_giving_up) {
        result_.gave_up = result.error;
        left_ = 0;
      }
    } else if (turn.has_failure || result.answer.status == TurnStatus::partial) {
      ++tally.partial_turns;
      tally.partial_turn.add(time);
    } else {
      ++tally.complete_turns;
      tally.turn.add(time);
      complete_ms_ += std::chrono::duration<double, std::milli>(time).count();
      tally.turns_within_target +=
          rig_.target_ms == 0 || time <= seconds(rig_.target_ms / 1000) ? 1 : 0;
      tally.lost_executors +=
          stage_.workload.kind == Workload::Kind::own ? turn.running : turn.planned_executors;
    }
    for (const auto& [fork, ends] : turn.ends_by_fork)
      tally.slowest_executor_wait.add(ends.back() - ends[(ends.size() - 1) / 2]);
    executors_in_flight_ -= turn.running;
    last_end_ = now;
    --in_flight_;
    ++refilling_;
    refill(lock);
    --refilling_;
    if (in_flight_ == 0) changed_.notify_one();
  }

  /// Tidying up is no part of a turn, so its CPU is kept out of the figures.
  void erase_traces(std::unique_lock<std::mutex>& lock) {
    const std::vector<std::string> files = std::exchange(spent_traces_, {});
    lock.unlock();
    erasing_s_ -= thread_cpu_seconds();
    for (std::error_code ignored; const std::string& file : files)
      std::filesystem::remove(file, ignored);
    erasing_s_ += thread_cpu_seconds();
    lock.lock();
  }

  void take_sample(std::unique_lock<std::mutex>& lock, bool is_last = false) {
    erase_traces(lock);
    const Clock::time_point now = Clock::now();
    std::vector<Sample>& samples = result_.samples;
    if (samples.size() == max_samples) {
      for (std::size_t at = 0; at < max_samples / 2; ++at) {
        const std::int64_t most = std::max(samples[2 * at].executors_in_flight,
                                           samples[(2 * at) + 1].executors_in_flight);
        samples[at] = samples[(2 * at) + 1];
        samples[at].executors_in_flight = most;
      }
      samples.resize(max_samples / 2);
      sample_period_ *= 2;
    }
    next_sample_ = now + std::min<Clock::duration>(sample_period_, 1s);
    const Sample sample{std::chrono::duration<double>(now - began_).count(),
                        result_.tally.turns(),
                        most_since_sample_,
                        resident_megabytes(),
                        result_.tally.complete_turns,
                        complete_ms_};
    result_.peak_megabytes = std::max(result_.peak_megabytes, sample.megabytes);
    if (samples.empty() || is_last ||
        seconds(sample.at_s - samples.back().at_s) >= sample_period_) {
      samples.push_back(sample);
      most_since_sample_ = executors_in_flight_;
    }
    if (now < next_progress_ || !rig_.on_progress) return;
    next_progress_ = now + 1s;
    const Tally so_far = result_.tally;
    const std::int64_t turns_in_flight = in_flight_;
    lock.unlock();
    rig_.on_progress(sample, so_far, turns_in_flight, is_warming_up_);
    lock.lock();
  }

  const Stage& stage_;
  const Rig& rig_;
  const std::string salt_ = fmt::format("{:08x}", std::random_device()());
  std::vector<std::int64_t> planned_executors_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::mt19937_64 random_;
  std::mt19937_64 gaps_{rig_.seed + 1};
  std::discrete_distribution<std::size_t> pick_plan_;
  StageResult result_;
  std::int64_t next_number_ = 1;
  std::int64_t left_ = 0;
  bool has_had_reply_ = false;
  std::int64_t in_flight_ = 0;
  int refilling_ = 0;
  double complete_ms_ = 0;
  std::list<QuotaUse> quota_uses_;
  ToolWatch tools_;
  std::stop_source leaving_;
  std::int64_t executors_in_flight_ = 0;
  std::int64_t most_since_sample_ = 0;
  bool is_warming_up_ = true;
  std::vector<std::string> spent_traces_;
  double erasing_s_ = 0;
  Histogram early_turns_, late_turns_;  ///< Those due in the first quarter, and in the last.
  Clock::time_point began_, cutoff_, last_start_, last_end_, next_sample_, next_progress_;
  Clock::duration sample_period_ = 100ms;

  // Last, since their turns end as they do.
  std::optional<Runtime> runtime_;
  std::optional<ServedTurns> served_;
};

}  // namespace

StageResult run_stage(const Stage& stage, const Rig& rig) {
  return StageRun(stage, rig).run();
}

}  // namespace tine::load
