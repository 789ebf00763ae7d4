#include "actors/replay/branch.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "actors/live/assembly.hpp"
#include "actors/live/make_blueprint.hpp"
#include "actors/machines/agent.hpp"
#include "protocols/tool_reply.hpp"
#include "trace/reader.hpp"
#include "trace/session_trace.hpp"

namespace tine::replay {
namespace {

struct KeptStep {
  AgentId agent;
  std::int64_t at_us = 0;
  Event event;
  std::vector<Effect> effects;
};

/// The turn that holds the wanted step, as far as that step.
struct Stem final : trace::Visitor {
  explicit Stem(std::size_t wanted) : last(wanted) {}

  void on_start(const std::string& id, const std::string& owner) override {
    session = id;
    user = owner;
  }

  void on_blueprint(const Blueprint& recorded, int behaviour) override {
    if (seen >= last) return;
    blueprint = recorded;
    is_older = behaviour < behaviour_version;
  }

  void on_step(const trace::RecordedStep& step) override {
    seen = step.number;
    if (seen > last) return;
    if (std::holds_alternative<TurnStarted>(step.event)) steps.clear();
    steps.push_back({step.agent, step.at_us, step.event, step.effects()});
  }

  void on_torn_line() override {}

  bool holds_a_reply() const {
    return std::ranges::any_of(steps, [](const KeptStep& step) {
      return std::holds_alternative<ModelFinished>(step.event);
    });
  }

  std::size_t last;
  std::size_t seen = 0;
  std::string session;
  std::string user;
  Blueprint blueprint;
  bool is_older = false;
  std::vector<KeptStep> steps;
};

Stem read_stem(std::istream& trace, std::size_t step) {
  Stem stem(step);
  trace::read(trace, stem);
  if (step == 0 || step > stem.seen) {
    throw Exception(ErrorCode::bad_input, fmt::format("the trace has steps 1 to {}", stem.seen));
  }
  if (!std::holds_alternative<TurnStarted>(stem.steps.front().event)) {
    throw Exception(ErrorCode::bad_input, "only a turn can go on live, not a curator's run");
  }
  const std::vector<Effect>& effects = stem.steps.back().effects;
  if (!effects.empty() && std::holds_alternative<EndTurn>(effects.back())) {
    throw Exception(ErrorCode::bad_input,
                    fmt::format("step {} ends its turn; name an earlier one", step));
  }
  return stem;
}

bool has_same_tools(Blueprint a, Blueprint b) {
  // A trace may be older than that part.
  a.policy.context = b.policy.context = std::nullopt;
  return trace::encode(a.policy) == trace::encode(b.policy) &&
         std::ranges::equal(a.prefix.tools, b.prefix.tools, {}, &ToolSchema::parameters,
                            &ToolSchema::parameters);
}

void guard_side_effects(Application& application, Approver& approve, bool allowed) {
  std::set<std::string> harmless;
  for (Tool& tool : application.tools) {
    if (!is_runnable(tool) || tool.read_only) continue;
    // A call that is open at the branch has not run in this session.
    tool.idempotent = true;
    if (allowed) continue;
    tool.run_async = nullptr;
    harmless.insert(tool.name);
    tool.run = [](const Json&, const ToolContext&) -> Json {
      throw Exception(ErrorCode::refused, "This is a replay, and tools with side effects are off.");
    };
  }
  approve = [harmless, ask = std::move(approve)](const std::string& tool, const Json& arguments,
                                                 const ToolContext& context,
                                                 const std::function<void(bool)>& decide) {
    if (harmless.contains(tool)) return decide(true);
    if (ask) ask(tool, arguments, context, decide);
  };
}

}  // namespace

Branch::Branch(std::istream& trace, std::size_t step, Application application,
               RuntimeOptions options, bool side_effects) {
  Stem stem = read_stem(trace, step);
  guard_side_effects(application, options.approve, side_effects);
  application.fork_mode = stem.blueprint.policy.fork_mode;
  scratch_.confine(options);
  options.limits = stem.blueprint.policy.limits;

  options.context = stem.blueprint.policy.context.value_or(ContextPolicy()).options;
  const Blueprint today =
      live::make_blueprint(live::assemble(application, options.context), options.limits,
                           options.provider->identity(), options.context);
  if (stem.holds_a_reply() && (stem.is_older || !has_same_tools(stem.blueprint, today))) {
    throw Exception(
        ErrorCode::bad_input,
        fmt::format("{} changed since the recording; go on from step {}, where the turn begins",
                    stem.is_older ? "the runtime has" : "the tools have",
                    step + 1 - stem.steps.size()));
  }

  auto& start = std::get<TurnStarted>(stem.steps.front().event);
  const auto now =
      std::chrono::duration_cast<std::chrono::milliseconds>(options.clock().time_since_epoch());
  start.unix_ms = now.count() - (stem.steps.back().at_us / 1000);
  // The recalled entries stay; the revision is that of a database which is not here.
  start.session.memory_revision.reset();
  start.defers_approvals = false;

  start.traceparent.clear();

  if (stem.is_older) {
    stem.steps.resize(1);
    KeptStep& first = stem.steps.front();
    const Rulebook rulebook(today);
    first.effects = Agent::make(first.event, first.agent, rulebook)->step(first.event);
  }

  scratch_.write(stem.user, stem.holds_a_reply() ? stem.blueprint : today,
                 [&](trace::SessionTrace& copy) {
                   for (const KeptStep& kept : stem.steps)
                     copy.record(kept.agent, kept.at_us, kept.event, kept.effects);
                 });
  scratch_.write(stem.user, today,
                 [&](trace::SessionTrace& copy) { copy.mark_branch(stem.session, step); });
  runtime_ = std::make_unique<Runtime>(std::move(application), std::move(options));
}

Turn Branch::start(Listener listener) {
  return runtime_->resume(scratch_.session(), std::move(listener)).value();
}

}  // namespace tine::replay
