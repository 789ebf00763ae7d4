// The simulated program's forks, and its tool's.

#include "actors/machines/results.hpp"
#include "actors/simulation/world.hpp"
#include "protocols/json.hpp"

namespace tine::simulation {

Join roll_join(Dice& dice) {
  Join join;
  if (dice.chance(400)) return join;
  if (dice.chance(400)) join.first = 1 + dice.local_turns(2);
  if (dice.chance(300)) join.deadline_s = 1 + dice.local_turns(8);
  join.stop_on_failure = dice.chance(250);
  if (dice.chance(300)) join.good = judge_name;
  if (dice.chance(150)) join.schema = {{"type", "object"}};
  if (dice.chance(350)) {
    join.best = dice.pick<Join::Best>({Join::Best::vote, Join::Best::highest, Join::Best::lowest});
    if (dice.chance(700)) join.by = judge_name;
  }
  return join;
}

ForkRequest World::roll_fork() {
  ForkRequest fork;
  const Json demands = Json::parse(subject_.calls.front().arguments).at("demands");
  for (int count = 1 + dice_.local_turns(3); count > 0; --count)
    fork.demands.push_back(demands.at(dice_.local_turns(demands.size())));
  if (dice_.chance(700)) fork.join = roll_join(dice_);
  if (dice_.chance(300)) fork.mode = dice_.pick<ForkMode>({ForkMode::fresh, ForkMode::inherit});
  if (dice_.chance(500)) fork.hedge = true;
  fork.summarise = dice_.chance(600);
  return fork;
}

/// After a resume it asks again under the same name, and its first request counts.
void World::start_forking(const AgentId& agent, const RunTool& effect) {
  ++tally_["tool_forks"];
  forking_calls_[{agent, effect.id}] = effect.call_id;
  under_way_.erase({agent, effect.id});
  post(agent, ToolForked{effect.id, "only", roll_fork()}, 0);
  if (!strikes(odds_.error, "errors")) return;
  const Error error{ErrorCode::tool_failed, "it ended before its fork"};
  post(agent, ToolFinished{effect.id, error_result(effect.call_id, effect.name, error)},
       dice_.local_turns(2000));
}

void World::start(const AgentId& agent, const GiveForks& effect) {
  const auto call = forking_calls_.find({agent, effect.run});
  if (call == forking_calls_.end()) return;
  post_result(agent,
              ToolFinished{effect.run, tool_result(call->second, std::string(forking_tool),
                                                   dump_json(effect.forks.size()), 256)},
              false);
}

}  // namespace tine::simulation
