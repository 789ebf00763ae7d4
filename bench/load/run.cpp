#include "bench/load/run.hpp"

#include "bench/load/process.hpp"
#include "bench/load/report.hpp"
#include "bench/load/schedule.hpp"
#include "bench/load/steadiness.hpp"
#include "net/file_limit.hpp"
#include "protocols/provider.hpp"
#include "protocols/text.hpp"

namespace tine::load {
namespace {

Json asked_for(const Options& options) {
  Json settings = Json::object();
  for (const auto& [flag, text] : {std::pair{"--forks", options.forks},
                                   {"--concurrency", options.concurrency},
                                   {"--rate", options.rate}}) {
    if (!text.empty()) settings[flag] = text;
  }
  for (const auto& [flag, value] : {std::pair<const char*, double>{"--turns", options.turns},
                                    {"--duration-s", options.duration_s},
                                    {"--speed", options.speed},
                                    {"--target-ms", options.target_ms}}) {
    if (value > 0) settings[flag] = value;
  }
  if (options.warmup >= 0) settings["--warmup"] = options.warmup;
  if (options.poisson) settings["--poisson"] = true;
  for (const std::string& call : options.calls) settings["--call"].push_back(to_utf8(call));
  return settings;
}

Json run_own(const Options& options, Rig rig, Json setup) {
  if (options.say.empty())
    throw Exception(ErrorCode::bad_setting, "a load test of an agent needs at least one request");
  setup["workload"] = "an agent";
  return run_stages(options, stages_for(options, false, false, Shape::by_model), std::move(rig),
                    std::move(setup));
}

}  // namespace

Json run_stages(const Options& options, const std::vector<Stage>& stages, Rig rig, Json setup,
                const std::function<void(std::size_t number)>& on_stage) {
  Report report(options.requirements);
  rig.has_admission = !options.no_admission;
  rig.keeps_traces = options.keep_traces || rig.runtime != nullptr;
  rig.poisson = options.poisson;
  rig.credentials = options.credentials;
  rig.speed = options.speed > 0 ? options.speed : 1;
  rig.target_ms = options.target_ms;

  Json turned_off = Json::array();
  if (options.no_admission) turned_off.push_back("admission");
  if (options.no_retries) turned_off.push_back("retries");
  if (options.no_cache_warmup) turned_off.push_back("cache warm-up");
  setup.update({{"turned_off", turned_off},
                {"target_ms", options.target_ms > 0 ? Json(options.target_ms) : Json()},
                {"requests", options.say.size()},
                {"cores", cores()},
                {"file_limit", net::raise_file_limit()},
                {"settings", asked_for(options)}},
               true);
  setup.emplace("steady_s", steady_s_elsewhere);
  if (options.steady_s > 0) setup["steady_s"] = options.steady_s;

  for (std::size_t at = 0; at < stages.size() && !rig.stop.stop_requested(); ++at) {
    if (on_stage) on_stage(at + 1);
    const StageResult result = run_stage(stages[at], rig);
    report.add(stages[at], result);
    if (result.gave_up) break;
  }
  return report.finish(setup);
}

Json run_on_agent(const Options& options, const Application& application,
                  const RuntimeOptions& runtime_options, const std::stop_token& stop) {
  if (!runtime_options.provider)
    throw Exception(ErrorCode::bad_setting, "a load test of an agent needs a model");
  const ModelIdentity model = runtime_options.provider->identity();
  return run_own(
      options,
      {.make_options = [&] { return runtime_options; }, .application = &application, .stop = stop},
      {{"server", "its own model"},
       {"provider", model.provider},
       {"model", model.model},
       {"threads", std::max(runtime_options.threads, 1)},
       {"fork_width", runtime_options.limits.fork_width}});
}

Json run_on_runtime(const Options& options, Runtime& runtime, const std::stop_token& stop) {
  return run_own(options, {.runtime = &runtime, .stop = stop}, {{"server", "its own model"}});
}

}  // namespace tine::load
