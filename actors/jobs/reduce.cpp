#include "actors/jobs/reduce.hpp"

#include <deque>

#include <fmt/format.h>

#include "actors/jobs/row_line.hpp"
#include "prompts/budget.hpp"
#include "protocols/digest.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"

namespace tine::jobs {
namespace {

/// Models overlook more of a longer list.
constexpr std::int64_t most_tokens = 16'000;

constexpr std::string_view about_results =
    "Each line below is the result for one row of a job. Answer from these lines alone.";
constexpr std::string_view about_a_part =
    " They cover only some of the job's {} results. Your answer will be combined with others, so "
    "give the "
    "counts and candidates that this needs, and not only the winners.";
constexpr std::string_view about_answers =
    "Each line below is an answer to this request for some of a job's rows, with their number. "
    "Combine them into one answer for all of those rows.";

/// The results are all there, so the main agent owes no search and no fork.
const live::Edition& edition_for(const Site& site) {
  if (site.rulebook().policy().required == Required::nothing) return site.editions.of_today();
  Blueprint blueprint = site.rulebook().blueprint();
  blueprint.policy.required = Required::nothing;
  return site.editions.of(std::move(blueprint));
}

class Reducer {
 public:
  Reducer(const Site& site, JobStore& store, Runner& runner, const JobOptions& options,
          JobReport& report)
      : site_(site), store_(store), runner_(runner), options_(options), report_(report) {
    const prompts::Budget budget(site.rulebook().policy().context->options);
    if (budget.has_window())
      room_ = std::min(
          room_,
          (budget.trigger() - site.rulebook().prefix_tokens() - guess_tokens(options.reduce)) / 2);
  }

  void run() {
    if (report_.found == 0)
      return runner_.stop(JobStatus::failing, "no row has a result to reduce");
    for (const Shard& summary : store_.shards()) {
      const Shard shard = store_.shard(summary.number);
      for (std::size_t row = 0; const std::string_view line : lines_of(shard.outcomes)) {
        if (shard.marks[row++] != mark::found) continue;
        const RowResult result = row_from(line);
        add({{"key", result.key}, {"result", *result.finding.result}}, 1);
      }
      if (runner_.is_stopping()) break;
    }
    for (std::size_t before = SIZE_MAX; end_stage() && parts_.size() > 1;) {
      if (parts_.size() >= before)
        throw Exception(ErrorCode::context_too_long,
                        "the answers of the reduce are too long to combine within the window");
      before = parts_.size();
      about_ = about_answers;
      for (const Part& part : std::exchange(parts_, {})) {
        const Answer& answer = *part.answer;
        add({{"rows", part.rows},
             {"answer", answer.output->is_null() ? Json(answer.text) : *answer.output}},
            part.rows);
      }
    }
    if (!runner_.is_stopping()) report_.answer = parts_.front().answer;
  }

 private:
  struct Part {
    std::int64_t rows = 0;
    std::optional<Answer> answer;
  };

  void add(const Json& item, std::int64_t rows) {
    const std::string line = dump_json(item) + '\n';
    const std::int64_t tokens = guess_tokens(line);
    if (!lines_.empty() && tokens_ + tokens > room_) ask();
    lines_ += line;
    tokens_ += tokens;
    rows_ += rows;
  }

  /// False if the runner has stopped.
  bool end_stage() {
    if (!lines_.empty() || parts_.empty()) ask();
    while (runner_.turns() > 0) wait();
    return !runner_.is_stopping();
  }

  void ask() {
    std::string scope;
    if (rows_ < report_.found) {
      scope = fmt::format(about_a_part, report_.found);
    } else if (report_.found < report_.rows) {
      scope = fmt::format(" Rows without a result: {}.", report_.rows - report_.found);
    }
    const std::string text = fmt::format("{}\n\n{}{}\n\n{}", to_utf8(options_.reduce), about_,
                                         scope, std::exchange(lines_, ""));
    Part& part = parts_.emplace_back(std::exchange(rows_, 0));
    tokens_ = 0;
    const std::string session = store_.session_of(fmt::format(
        "reduce-{:016x}",
        digest(fmt::format("{} {} {}", edition_.preamble.prefix_id, parts_.size(), text))));
    while (!runner_.is_stopping() &&
           (runner_.turns() >= options_.concurrency || !begin(session, text, part)))
      wait();
  }

  /// False if it has to wait, as for another process that is asking the same.
  bool begin(const std::string& session, const std::string& text, Part& part) {
    std::optional<Recording> recording = Recording::lock(site_, store_.traces(), session, edition_);
    if (!recording) return false;
    if (recording->turn && recording->turn->ending) {
      const EndTurn ending = *recording->turn->ending;
      report_.usage += recording->turn->usage;
      recording.reset();
      if (is_whole(ending.answer)) part.answer = ending.answer;
      if (!part.answer) store_.traces().erase(session);
      return part.answer.has_value();
    }
    runner_.launch({.recording = std::move(*recording),
                    .start = TurnStarted{text},
                    .on_end = [this, &part](const TurnResult& result) { take(result, part); }});
    return true;
  }

  bool is_whole(const Answer& answer) const {
    return answer.status != TurnStatus::failed && answer.status != TurnStatus::needs_input &&
           (site_.rulebook().typed_tool(0) == nullptr || !answer.output->is_null());
  }

  void take(const TurnResult& result, Part& part) {
    report_.usage += result.usage;
    if (is_whole(result.answer)) {
      part.answer = result.answer;
    } else {
      runner_.stop(JobStatus::failing,
                   "the reduce gave no answer: " +
                       (result.error ? result.error->message : one_line(result.answer.text)));
    }
  }

  void wait() {
    runner_.go_on(true);
    if (options_.on_progress) options_.on_progress(report_);
  }

  const Site& site_;
  JobStore& store_;
  Runner& runner_;
  const JobOptions& options_;
  JobReport& report_;
  const live::Edition& edition_ = edition_for(site_);
  std::int64_t room_ = most_tokens;

  // Of the stage in hand.
  std::string_view about_ = about_results;
  std::deque<Part> parts_;
  std::string lines_;
  std::int64_t tokens_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace

void reduce(const Site& site, JobStore& store, Runner& runner, const JobOptions& options,
            JobReport& report) {
  Reducer(site, store, runner, options, report).run();
}

}  // namespace tine::jobs
