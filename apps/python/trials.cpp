#include "apps/python/trials.hpp"

#include "actors/replay/scratch.hpp"
#include "apps/python/bridge.hpp"
#include "apps/python/functions.hpp"
#include "bench/load/comparison.hpp"
#include "bench/load/report.hpp"
#include "bench/load/run.hpp"

namespace tine::load {
BOOST_DESCRIBE_STRUCT(Options, (),
                      (concurrency, rate, say, poisson, turns, duration_s, warmup, target_ms,
                       steady_s, requirements, credentials))
}

namespace tine::python {

Json rerun(const LoadedAgent& agent, const Json& arguments, const std::stop_token& stop) {
  auto options = data_reader.as<RerunOptions>(arguments.at("options"));
  options.stop = stop;
  const Rerun made = rerun_trace(data_reader.as<std::string>(arguments.at("trace"), "trace"),
                                 agent.application, agent.options, options);
  Json json = schema::write(made);
  json["report"] = made.report();
  return json;
}

Json load_test(const LoadedAgent& agent, const Json& arguments, const std::stop_token& stop) {
  const replay::Scratch scratch;
  RuntimeOptions runtime = agent.options;
  scratch.confine(runtime);
  return load::run_on_agent(data_reader.as<load::Options>(arguments.at("options")),
                            agent.application, runtime, stop);
}

std::string show_report(const std::string& report, const std::string& before,
                        const std::string& form) {
  const Json json = parsed(report);
  load::require_report(json, "it");
  if (before.empty()) return form == "html" ? load::as_html(json) : load::as_table(json);
  const Json comparison = load::compare_reports(parsed(before), json);
  if (form == "json") return dump_json(comparison);
  return form == "html" ? load::comparison_as_html(comparison)
                        : load::comparison_as_table(comparison);
}

}  // namespace tine::python
