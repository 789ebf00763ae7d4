#include "actors/jobs/row_work.hpp"

#include <cmath>
#include <thread>

#include <fmt/format.h>

#include "actors/jobs/intake.hpp"
#include "actors/jobs/row_line.hpp"
#include "protocols/findings.hpp"

namespace tine::jobs {
namespace {

constexpr std::chrono::milliseconds look_period{250};
constexpr int most_setbacks = 3;

// It is failing if nine in ten of its last rows have.
constexpr std::size_t fewest_watched = 20;
constexpr std::size_t most_watched = 50;

void count(JobReport& report, const Shard& shard) {
  report.found += std::ranges::count(shard.marks, mark::found);
  report.not_found += std::ranges::count(shard.marks, mark::not_found);
  report.failed += std::ranges::count(shard.marks, mark::failed);
  report.usage += shard.usage;
}

Json demand_in(std::string_view line) {
  return Json::parse(line.substr(line.find('\t')));
}

}  // namespace

RowWork::RowWork(const Site& site, JobStore& store, Runner& runner, const JobOptions& options,
                 std::filesystem::path folder, Output* output)
    : site_(site),
      store_(store),
      runner_(runner),
      options_(options),
      folder_(std::move(folder)),
      output_(output) {
  for (const Shard& shard : store.shards()) {
    closed_.rows += std::ssize(shard.marks) - std::ranges::count(shard.marks, mark::dropped);
    shard_rows_ = std::max(shard_rows_, shard.marks.size());
    if (shard.stage == Shard::Stage::finished) {
      count(closed_, shard);
      if (output != nullptr || options.on_row) backlog_.push_back(shard.number);
    } else {
      (shard.stage == Shard::Stage::begun ? begun_ : waiting_).push_back(shard.number);
    }
  }
  // A run without a cap may have been killed before it noted its last costs.
  if (const double unnoted = closed_.usage.cost.value_or(0) - store.held();
      unnoted > 0 && !store.is_shared())
    store.hold(unnoted);
}

void RowWork::run() {
  if (output_ != nullptr && !output_->take() && !store_.is_shared())
    throw Exception(ErrorCode::session_busy, "another job is writing " + options_.out.string());
  for (bool has_more = true; has_more;) {
    open_what_is_due();
    if (!backlog_.empty()) {
      hand_over(store_.shard(backlog_.front()), nullptr);
      backlog_.pop_front();
    }
    const bool has_work =
        runner_.turns() > 0 || (!runner_.is_stopping() && !(begun_.empty() && waiting_.empty()));
    runner_.go_on(has_work && backlog_.empty());
    if (const Governor::State state = runner_.state(); state.rows_left == 0 && state.rows == 0)
      runner_.stop(JobStatus::tried);
    if (output_ != nullptr) output_->flush();
    if (options_.on_progress) options_.on_progress(report());
    has_more = has_work || !backlog_.empty();
  }
  if (store_.is_shared() && runner_.is_stopping()) gather_open_shards();
  finish_output();
}

/// A cap stops all processes at about the same time, and each then lets go of its shards.
void RowWork::gather_open_shards() {
  std::set<std::int64_t> left(begun_.begin(), begun_.end());
  left.insert(waiting_.begin(), waiting_.end());
  for (const auto& [number, open] : open_) left.insert(number);
  for (const Shard& shard : store_.shards()) {
    if (shard.stage == Shard::Stage::waiting) left.erase(shard.number);
  }
  const bool all_stop =
      runner_.status() == JobStatus::capped || runner_.status() == JobStatus::failing;
  const auto deadline = Clock::now() + std::chrono::seconds(all_stop ? 10 : 0);
  for (;; std::this_thread::sleep_for(look_period)) {
    std::erase_if(left, [this](std::int64_t number) { return open(number); });
    if (left.empty() || Clock::now() >= deadline) break;
  }
  if (output_ != nullptr) output_->flush();
  if (options_.on_progress) options_.on_progress(report());
  if (!left.empty())
    site_.warn("other processes are still at work, and some of their rows are not counted here");
}

void RowWork::open_what_is_due() {
  if (runner_.is_stopping()) return;
  // Alone, it takes all that were begun at once, since their finished rows belong in the output.
  const bool looks = Clock::now() >= look_at_;
  for (std::size_t left = looks ? begun_.size() : 0; left > 0; --left) {
    const std::int64_t number = begun_.front();
    begun_.pop_front();
    if (!open(number)) begun_.push_back(number);
  }
  if (looks) look_at_ = Clock::now() + look_period;
  for (; !waiting_.empty() && has_room(); waiting_.pop_front()) {
    if (!open(waiting_.front())) begun_.push_back(waiting_.front());
  }
}

/// Each loop should have a shard with rows that wait.
bool RowWork::has_room() const {
  std::size_t unfinished = 0;
  for (const auto& [number, open] : open_)
    unfinished += open.runs ? std::ranges::count(open.shard.marks, mark::open) : 0;
  return unfinished < options_.concurrency + (site_.loops.size() * shard_rows_);
}

bool RowWork::open(std::int64_t number) {
  Shard shard = store_.shard(number);
  const auto known = open_.find(number);
  if (shard.stage == Shard::Stage::finished) {
    hand_over(shard, known == open_.end() ? nullptr : &known->second);
    others_rows_ += std::ssize(shard.marks);
    count(closed_, shard);
    open_.erase(number);
    return true;
  }
  auto recording =
      Recording::lock(site_, store_.traces(), store_.session_of(number), site_.editions.of_today());
  if (!recording) return false;
  store_.begin(number);
  Open& open = open_[number];
  if (known == open_.end()) {
    open.shard = std::move(shard);
    open.demands = lines_of(open.shard.demands);
    open.outcomes.resize(open.demands.size());
    open.trace = store_.lasts() ? recording->trace->journal().location() : "";
  }
  for (const auto& [row, finding] : recording->findings)
    take_row(open, row, finding, recording->usages[row]);
  if (recording->turn) open.shard.usage = recording->turn->usage;
  if (std::ranges::count(open.shard.marks, mark::open) == 0 &&
      (!recording->turn || recording->turn->ending)) {
    finish(open);
  } else if (!runner_.is_stopping()) {
    launch(open, std::move(*recording));
  }
  return true;
}

void RowWork::launch(Open& open, Recording recording) {
  ForkRequest fork{.join = Join(),
                   .mode = ForkMode::fresh,
                   .hedge = false,
                   .width = static_cast<int>(open.demands.size()),
                   .summarise = false};
  FileData files;
  for (std::size_t row = 0; !recording.turn && row < open.demands.size(); ++row) {
    const bool is_dropped = open.shard.marks[row] == mark::dropped;
    Json& demand =
        fork.demands.emplace_back(is_dropped ? Json::object() : demand_in(open.demands[row]));
    if (may_hold_files(open.demands[row])) take_row_files(demand, site_, options_, folder_, files);
  }
  open.runs = true;
  runner_.launch(
      {std::move(recording), TurnStarted{.text = "Work on these rows.", .fork = std::move(fork)},
       open.shard.marks,
       [this, &open](int row, Finding finding, const Usage& usage) {
         if (open.shard.marks.at(row) != mark::open) return;
         ++own_rows_;
         open.shard.usage += usage;
         watch_failures(finding.error);
         take_row(open, row, std::move(finding), usage);
       },
       [this, &open](const TurnResult& result) { take_end(open, result); }, std::move(files)});
}

void RowWork::take_row(Open& open, int row, Finding finding, const Usage& usage) {
  char& state = open.shard.marks.at(row);
  if (state != mark::open) return;
  state = mark::of(finding);
  const std::string_view line = open.demands[row];
  open.outcomes[row] = row_line(line.substr(0, line.find('\t')),
                                {.finding = std::move(finding),
                                 .usage = usage,
                                 .trace = open.trace,
                                 .agent = AgentId::of_turn(1).executor(1, row).text()});
  give(line, open.outcomes[row]);
}

void RowWork::watch_failures(const std::optional<Error>& error) {
  last_failed_.push_back(error.has_value());
  if (last_failed_.size() > most_watched) last_failed_.pop_front();
  if (!error || !options_.stop_if_failing || last_failed_.size() < fewest_watched) return;
  const std::size_t failed = std::ranges::count(last_failed_, true);
  if (failed * 10 < last_failed_.size() * 9) return;
  runner_.stop(JobStatus::failing,
               fmt::format("{} of the last {} rows have failed, the last with: {}", failed,
                           last_failed_.size(), error->message));
}

void RowWork::take_end(Open& open, const TurnResult& result) {
  open.runs = false;
  open.shard.usage = result.usage;
  if (std::ranges::count(open.shard.marks, mark::open) == 0) return finish(open);
  const Error error =
      result.error.value_or(Error{ErrorCode::internal, "a shard ended before its rows"});
  if (error.code == ErrorCode::cancelled && result.may_go_on) return;
  // Its lease was lost, so another process may have it by now.
  if (error.code == ErrorCode::storage && store_.is_shared() && ++open.setbacks <= most_setbacks)
    return begun_.push_back(open.shard.number);
  // It failed before its fork, as in a hook, and the next run starts it anew.
  if (error.code != ErrorCode::storage && result.usage.model_calls == 0)
    store_.traces().erase(result.session);
  throw Exception(error.code, error.message);
}

void RowWork::finish(Open& open) {
  Shard& shard = open.shard;
  for (const std::string& outcome : open.outcomes) shard.outcomes.append(outcome) += '\n';
  store_.finish(shard);
  count(closed_, shard);
  open_.erase(std::int64_t{shard.number});
}

void RowWork::hand_over(const Shard& shard, const Open* known) {
  const std::vector<std::string_view> demands = lines_of(shard.demands);
  for (std::size_t row = 0; const std::string_view outcome : lines_of(shard.outcomes)) {
    if (shard.marks[row] != mark::dropped && (known == nullptr || known->outcomes[row].empty()))
      give(demands[row], outcome);
    ++row;
  }
}

void RowWork::give(std::string_view demand_line, std::string_view outcome) {
  if (output_ != nullptr) output_->add(outcome);
  if (!options_.on_row) return;
  RowResult row = row_from(outcome);
  row.demand = Value(demand_in(demand_line));
  options_.on_row(row);
}

/// The process that had the file may have been killed, so the file is not whole until this one has
/// written it too.
void RowWork::finish_output() {
  if (output_ == nullptr || output_->is_taken()) return;
  while (!output_->take()) {
    if (runner_.is_stopping() || options_.stop.stop_requested()) return;
    std::this_thread::sleep_for(look_period);
  }
  for (const Shard& summary : store_.shards()) {
    const Shard shard = store_.shard(summary.number);
    const auto own = open_.find(shard.number);
    const bool is_own = own != open_.end() && shard.stage != Shard::Stage::finished;
    const std::vector<std::string_view> outcomes =
        is_own ? std::vector<std::string_view>(own->second.outcomes.begin(),
                                               own->second.outcomes.end())
               : lines_of(shard.outcomes);
    for (std::size_t row = 0; row < outcomes.size(); ++row) {
      if (shard.marks[row] != mark::dropped && !outcomes[row].empty()) output_->add(outcomes[row]);
    }
    output_->flush();
  }
}

JobReport RowWork::report() const {
  JobReport report = closed_;
  for (const auto& [number, open] : open_) count(report, open.shard);
  const auto left = static_cast<double>(report.rows - report.finished());
  if (report.usage.cost && report.finished() > 0)
    report.expected_cost = *report.usage.cost * static_cast<double>(report.rows) /
                           static_cast<double>(report.finished());
  if (own_rows_ == 0) return report;
  const std::chrono::duration<double> elapsed = Clock::now() - began_;
  report.rows_per_s = static_cast<double>(own_rows_ + others_rows_) / elapsed.count();
  report.seconds_left = left / report.rows_per_s;
  // A small trial does not use all of the concurrency.
  if (options_.trial > 0 && options_.trial < options_.concurrency) {
    report.seconds_left = std::ceil(left / options_.concurrency) * runner_.state().row_seconds /
                          static_cast<double>(own_rows_);
  }
  return report;
}

}  // namespace tine::jobs
