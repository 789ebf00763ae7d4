#include "actors/simulation/simulation.hpp"

#include <sstream>

#include <fmt/format.h>

#include "actors/live/make_blueprint.hpp"
#include "actors/simulation/invariants.hpp"
#include "actors/simulation/lives.hpp"
#include "actors/simulation/world.hpp"
#include "prompts/budget.hpp"
#include "protocols/digest.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"

namespace tine::simulation {
namespace {

/// Compiling schemas costs more than a session, so the seeds share this many sets of limits.
constexpr int setting_count = 64;
/// It starts a dozen runtimes, and so costs as much as ten sessions.
constexpr int seeds_per_life = 20;

std::unique_ptr<const Setting> make_setting(Application application, int index) {
  Dice dice(index);
  application.memory.reset();
  application.may_ask_user = true;
  application.tools.push_back(
      {.name = std::string(unsafe_tool),
       .description = "Has a side effect.",
       .run = [](const Json&, const ToolContext&) { return Json("done"); }});
  // Only then are executors safe to repeat.
  if (index % 3 == 0) application.tools.back().callers = Callers::main_agent;
  application.tools.push_back({.name = std::string(forking_tool),
                               .description = "Forks.",
                               .run = [](const Json&, const ToolContext&) { return Json(); },
                               .read_only = true,
                               .forks = true});
  application.judges[judge_name] = [](const Json& demand, const Json& result) {
    const std::uint64_t mixed = digest(dump_json({demand, result}));
    if (mixed % 11 == 0) throw std::runtime_error("injected by the simulation");
    return static_cast<double>(mixed % 4);
  };
  if (dice.chance(400)) application.join = roll_join(dice);
  application.hedge = dice.chance(500);
  application.escalate = dice.chance(300);
  if (dice.chance(250)) application.fork_mode = ForkMode::inherit;
  if (dice.chance(250)) application.merge_steps.clear();
  if (dice.chance(200)) {
    application.turn_context = nullptr;
    application.brief = nullptr;
    application.check_result = nullptr;
    application.check_answer = nullptr;
    application.fallback = nullptr;
    if (dice.chance(600)) {
      std::erase_if(application.tools, [](const Tool& tool) { return tool.ends_turn; });
      application.output_schema = {{"type", "string"}, {"minLength", 3}};
      application.result_schema = {{"type", {"integer", "object"}}};
    }
  }
  if (dice.chance(200)) application.required = Required::fork;
  if (dice.chance(300)) application.first_search.reset();
  if (dice.chance(300)) application.tells_first = false;
  if (dice.chance(300)) application.hidden_members = {"title"};
  const Limits limits{
      .depth = dice.chance(250) ? 2 : 1,
      .fork_rounds = dice.chance(250) ? 2 : 1,
      .fork_width = 1 + dice.local_turns(4),
      .demands = 3 + dice.local_turns(3),
      .executor_steps = 2 + dice.local_turns(3),
      .executor_timeout_s = 5.0 + dice.local_turns(20),
      .executor_searches = 1 + dice.local_turns(2),
      .turn_steps = 2 + dice.local_turns(3),
      .turn_timeout_s = 10.0 + dice.local_turns(80),
      .turn_tokens = dice.chance(250) ? 3000 + dice.local_turns(30'000) : 0,
      .calls_per_reply = 2 + dice.local_turns(3),
      .reuse_repeated_calls = dice.chance(800),
      .dispatch_result_bytes =
          dice.chance(150) ? 256 + dice.local_turns(2000) : Limits().dispatch_result_bytes,
      .reply_retries = dice.local_turns(3),
      .turn_executors = dice.chance(150) ? 2 + dice.local_turns(6) : Limits().turn_executors};
  ContextOptions context{.keep_turns = dice.local_turns(2)};
  if (dice.chance(300)) {
    // So small that the second or third turn has to make room.
    const PartSizes prefix =
        prompts::sizes_of(live::make_blueprint(application, limits, {}, {}).prefix);
    context.window_tokens = static_cast<int>((prefix.instructions + prefix.tools) * 100 / 64) +
                            400 + dice.local_turns(2000);
  }
  const int asks_about = dice.local_turns(4);
  for (Tool& tool : application.tools)
    tool.needs_approval =
        tool.run &&
        (tool.name == unsafe_tool ? asks_about >= 2 : asks_about == 3 && tool.is_search);
  Blueprint blueprint =
      live::make_blueprint(application, limits, {"scripted", "simulation"}, context);
  return std::make_unique<Setting>(std::move(application), std::move(blueprint));
}

/// The rules are checked on the replay, which holds exactly the steps that survived the crashes.
void check(const Subject& subject, const Setting& setting, const Run& run) {
  Invariants invariants(subject, setting.rulebook);
  std::istringstream trace(run.trace);
  const auto observe = [&](const Blueprint&, const trace::RecordedStep& step,
                           const std::vector<Effect>& effects) { invariants.check(step, effects); };
  const replay::Outcome outcome =
      replay::run(trace, {.rulebook = &setting.rulebook, .observe = observe});
  if (const auto& at = outcome.divergence) {
    violated("replay", fmt::format("step {} was {}, and replays as {}", at->step,
                                   at->difference.first, at->difference.second));
  }
  if (outcome.unfinished_turns > 0 || outcome.turns.size() != run.tally.at("turns")) {
    violated("each turn ends once", "the trace holds another number of endings");
  }
  constexpr std::string_view prefix = R"({"type":"prefix")";
  if (run.trace.find(prefix) != run.trace.rfind(prefix))
    violated("one prefix", "the trace holds two");
}

}  // namespace

Simulator::Simulator(Subject subject) : subject_(std::move(subject)) {
  for (int index = 0; index < setting_count; ++index) {
    settings_.push_back(make_setting(subject_.application, index));
  }
}

Simulator::~Simulator() = default;

Run Simulator::run(std::uint64_t seed) const {
  Dice dice(seed);
  const Setting& setting = *dice.pick(settings_);
  Run run;
  World world(subject_, setting, dice, run.tally);
  try {
    world.run_session();
    run.trace = world.trace();
    check(subject_, setting, run);
    if (seed % seeds_per_life == 0) run_lives(dice, run.tally);
  } catch (...) {
    run.violation = to_error(std::current_exception(), ErrorCode::internal).message;
    run.trace = world.trace();
  }
  return run;
}

}  // namespace tine::simulation
