#include "actors/replay/replay.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/findings.hpp"
#include "trace/encoder.hpp"
#include "trace/outline.hpp"
#include "trace/reader.hpp"

namespace tine::replay {
namespace {

/// Whether a message that was sent is the one that arrived.
bool is_same_message(const Event& sent, const Event& arrived) {
  const auto* report = std::get_if<ForkFinished>(&sent);
  return sent.index() == arrived.index() &&
         (report == nullptr || report->child == std::get<ForkFinished>(arrived).child);
}

std::optional<trace::Difference> compare(const std::vector<Effect>& recorded,
                                         const std::vector<Effect>& replayed) {
  const auto spell = [](const std::vector<Effect>& effects, std::size_t i) {
    return i < effects.size() ? trace::spelled_out(trace::outline(effects[i]))
                              : "(no further effect)";
  };
  for (std::size_t i = 0; i < std::max(recorded.size(), replayed.size()); ++i) {
    const std::string before = spell(recorded, i);
    const std::string now = spell(replayed, i);
    if (before != now) return trace::first_difference(before, now);
  }
  return std::nullopt;
}

class Host final : public trace::Visitor {
 public:
  explicit Host(const Options& options) : options_(options) {}

  void on_start(const std::string& session, const std::string& /*user*/) override {
    outcome_.session = session;
  }
  void on_torn_line() override { outcome_.was_torn = true; }
  void on_suspended(const std::vector<PendingCall>& calls) override { pending_ = calls; }

  void on_blueprint(const Blueprint& blueprint, int behaviour) override {
    behaviour_ = behaviour;
    if (options_.rulebook != nullptr) return;
    Blueprint amended = blueprint;
    if (options_.amend) options_.amend(amended);
    recorded_.push_back(std::make_unique<Rulebook>(std::move(amended)));
  }

  void on_step(const trace::RecordedStep& step) override {
    pending_.clear();
    const int turn = step.agent.turn();
    if (outcome_.divergence || turn != options_.only_turn.value_or(turn)) return;
    if (turn != turn_.turn()) begin_turn(turn, step.event);
    if (behaviour_ < behaviour_version) return read_older(step);
    Suspended* agent = agent_for(step);
    std::vector<Effect> effects =
        agent != nullptr ? agent->machine->step(step.event) : std::vector<Effect>();
    text_.clear();
    trace::encode(text_, effects, nullptr);
    auto difference = text_ == step.effects_text ? std::nullopt : compare(step.effects(), effects);
    if (agent == nullptr && !difference) difference = {0, "a step", "(no such agent)"};
    if (difference) {
      outcome_.divergence = {step.line, step.agent, step.number, std::move(*difference)};
      return;
    }

    ++outcome_.steps;
    receive(*agent, step.event);
    if (options_.observe) options_.observe(rulebook().blueprint(), step, effects);
    for (Effect& effect : effects) send(*agent, std::move(effect));
    if (agent->machine->finished()) agents_.erase(step.agent);
  }

  Outcome finish() {
    if (!outcome_.divergence && open_ && !open_->ending) leave_open();
    if (options_.rulebook == nullptr || outcome_.divergence || !open_ ||
        behaviour_ < behaviour_version)
      return std::move(outcome_);
    for (const auto& [id, agent] : agents_) {
      std::erase_if(agent->unanswered, [&machine = *agent->machine](const Effect& effect) {
        return !machine.awaits(*id_of(effect));
      });
    }
    for (auto& [id, orders] : unborn_) {
      if (const auto parent = agents_.find(id.parent()); parent != agents_.end()) {
        std::ranges::move(orders, std::back_inserter(parent->second->unanswered));
      }
    }
    for (const auto& [id, agent] : agents_) {
      const auto parent = agents_.find(id.parent());
      if (id == turn_) {
        open_->main_agent = agent;
      } else if (parent != agents_.end()) {
        parent->second->children.push_back(agent);
      }
    }
    outcome_.last_turn = std::move(open_);
    return std::move(outcome_);
  }

 private:
  const Rulebook& rulebook() const {
    return options_.rulebook != nullptr ? *options_.rulebook : *recorded_.back();
  }

  void begin_turn(int turn, const Event& first) {
    if (behaviour_ > behaviour_version) {
      throw Exception(ErrorCode::storage,
                      fmt::format("this turn was recorded by behaviour version {}, and this "
                                  "build knows only up to {}",
                                  behaviour_, behaviour_version));
    }
    if (open_ && !open_->ending) ++outcome_.unfinished_turns;
    turn_ = AgentId::of_turn(turn);
    if (behaviour_ < behaviour_version) ++outcome_.older_turns;
    agents_.clear();
    unborn_.clear();
    if (!recorded_.empty()) recorded_.erase(recorded_.begin(), recorded_.end() - 1);
    open_.emplace();
    if (const auto* start = std::get_if<TurnStarted>(&first)) open_->start = *start;
  }

  Suspended* agent_for(const trace::RecordedStep& step) {
    if (const auto known = agents_.find(step.agent); known != agents_.end()) {
      return known->second.get();
    }
    auto machine = Agent::make(step.event, step.agent, rulebook());
    if (!machine) return nullptr;
    auto& agent = agents_[step.agent] = std::make_shared<Suspended>(Suspended{std::move(machine)});
    if (const auto orders = unborn_.extract(step.agent)) {
      for (const Effect& order : orders.mapped()) {
        if (const auto* stop = std::get_if<StopChild>(&order))
          agent->undelivered.emplace_back(Stop{stop->reason});
      }
    }
    return agent.get();
  }

  void receive(Suspended& agent, const Event& event) {
    if (std::holds_alternative<ExecutorStarted>(event)) ++open_->executors;
    if (const auto* call = std::get_if<ModelFinished>(&event)) open_->usage += call->outcome.usage;
    if (const auto* crash = std::get_if<ChildCrashed>(&event)) {
      agents_.erase(crash->child);
      unborn_.erase(crash->child);
    }
    if (const auto id = id_of(event)) {
      std::erase_if(agent.unanswered, [&](const Effect& effect) { return id_of(effect) == id; });
      return;
    }
    const auto sent = std::ranges::find_if(
        agent.undelivered, [&](const Event& other) { return is_same_message(other, event); });
    if (sent != agent.undelivered.end()) agent.undelivered.erase(sent);
  }

  void send(Suspended& sender, Effect effect) {
    const auto post = [this](const AgentId& to, Event event) {
      if (const auto found = agents_.find(to); found != agents_.end()) {
        found->second->undelivered.push_back(std::move(event));
      }
    };
    if (id_of(effect)) {
      sender.unanswered.push_back(std::move(effect));
    } else if (auto* spawn = std::get_if<Spawn>(&effect)) {
      unborn_[spawn->child] = {effect};
    } else if (auto* report = std::get_if<Report>(&effect)) {
      post(sender.machine->id().parent(), std::move(report->event));
    } else if (auto* stop = std::get_if<StopChild>(&effect)) {
      if (const auto orders = unborn_.find(stop->child); orders != unborn_.end()) {
        orders->second.push_back(effect);
      }
      post(stop->child, Stop{stop->reason});
    } else if (auto* end = std::get_if<EndTurn>(&effect)) {
      end_turn(std::move(*end));
    }
  }

  void end_turn(EndTurn end) {
    outcome_.turns.push_back({end.answer, end.error, end.forks, open_->usage, outcome_.session});
    outcome_.turns.back().limits = end.limits;
    outcome_.models.push_back(rulebook().blueprint().model);
    open_->ending = std::move(end);
  }

  void leave_open() {
    if (pending_.empty()) {
      ++outcome_.unfinished_turns;
      return;
    }
    outcome_.turns.push_back({.answer = {TurnStatus::needs_approval},
                              .usage = open_->usage,
                              .session = outcome_.session,
                              .pending = pending_});
    outcome_.models.push_back(rulebook().blueprint().model);
  }

  /// Today's machines would decide otherwise, so the recording speaks for itself.
  void read_older(const trace::RecordedStep& step) {
    if (const auto* call = std::get_if<ModelFinished>(&step.event))
      open_->usage += call->outcome.usage;
    for (Effect& effect : step.effects()) {
      if (auto* end = std::get_if<EndTurn>(&effect)) end_turn(std::move(*end));
    }
  }

  const Options& options_;
  Outcome outcome_;
  std::vector<std::unique_ptr<Rulebook>> recorded_;  ///< The last is in force.
  int behaviour_ = 0;
  AgentId turn_;
  std::optional<OpenTurn> open_;
  std::map<AgentId, std::shared_ptr<Suspended>> agents_;
  std::map<AgentId, std::vector<Effect>> unborn_;  ///< Each one's Spawn, and any StopChild.
  std::vector<PendingCall> pending_;               ///< Since the last step.
  std::string text_;
};

}  // namespace

Outcome run(std::istream& trace, const Options& options) {
  Host host(options);
  trace::read(trace, host);
  return host.finish();
}

}  // namespace tine::replay
