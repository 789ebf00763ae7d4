#include "actors/jobs/job.hpp"

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>

#include "actors/jobs/plan.hpp"
#include "actors/jobs/reduce.hpp"
#include "actors/jobs/row_work.hpp"
#include "actors/turns/requests.hpp"
#include "protocols/limits.hpp"

namespace tine {

BOOST_DESCRIBE_ENUM(JobStatus, running, done, tried, capped, failing, stopped)

std::string_view to_string(JobStatus status) {
  return boost::describe::enum_to_string(status, "");
}

namespace jobs {
namespace {

void validate(const Site& site, const Rows& rows, const JobOptions& options) {
  if (!rows.read) throw Exception(ErrorCode::bad_input, "the job's rows need `read`");
  require_between("concurrency", options.concurrency, 1, 100'000);
  require_between("max_cost", options.max_cost, 0, 1e9);
  require_between("trial", options.trial, 0, 1e9);
  turns::check_id("job", options.name);
  for (const auto& provider : {site.options.provider, site.options.executor_provider}) {
    if (options.max_cost > 0 && provider && !provider->knows_costs())
      throw Exception(ErrorCode::bad_setting,
                      "a cap on a job's cost needs the model's prices, for input and output");
  }
}

}  // namespace

JobReport run(const Site& site, const Rows& rows, const JobOptions& options) {
  validate(site, rows, options);
  std::optional<Output> output;
  if (!options.out.empty()) output.emplace(options.out, site.rulebook());
  JobStore store(site, options);
  plan(site, store, rows, options);

  Runner runner(site, store, options);
  RowWork work(site, store, runner, options, rows.folder, output ? &*output : nullptr);
  work.run();
  output.reset();
  JobReport report = work.report();
  const bool has_all_rows = report.finished() == report.rows;
  const bool reduces = !options.reduce.empty() && options.trial == 0;
  if (has_all_rows && reduces && !runner.is_stopping())
    reduce(site, store, runner, options, report);
  const bool is_done = has_all_rows && (options.reduce.empty() || report.answer);
  if (!is_done) runner.stop(JobStatus::tried);
  report.status = is_done ? JobStatus::done : runner.status();
  report.message = is_done ? "" : runner.message();
  return report;
}

}  // namespace jobs
}  // namespace tine
