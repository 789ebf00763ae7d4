#include "actors/replay/recheck.hpp"

#include <algorithm>

#include <boost/describe/enum_to_string.hpp>

#include "actors/live/application_calls.hpp"
#include "actors/live/archive.hpp"
#include "actors/live/assembly.hpp"
#include "actors/live/make_blueprint.hpp"
#include "protocols/dialogue.hpp"
#include "trace/encoder.hpp"
#include "trace/fields.hpp"

namespace tine::replay {
namespace {

std::string text_of(const Event& event) {
  const auto* tool = std::get_if<ToolFinished>(&event);
  if (tool == nullptr) return trace::spelled_out(Report{event});
  return tool->result.content + (tool->state ? ' ' + tool->state->text() : "");
}

class Rechecker {
 public:
  Rechecker(const Application& application, const Checks& checks)
      : given_(application), application_(live::assemble(application, {})), checks_(checks) {}

  Findings run(std::istream& trace) {
    Options options{.observe = std::bind_front(&Rechecker::observe, this)};
    if (checks_.prompt) options.amend = std::bind_front(&Rechecker::amend, this);
    findings_.outcome = replay::run(trace, options);
    return std::move(findings_);
  }

 private:
  /// What was run again, and the event that it gave.
  using Rerun = std::optional<std::pair<std::string, Event>>;

  void amend(Blueprint& blueprint) {
    const std::string recorded = trace::encode(blueprint.prefix);
    const ForkMode mode = blueprint.policy.fork_mode;
    const auto executor_model = blueprint.policy.executor_model;
    const std::optional<ContextPolicy> context = blueprint.policy.context;
    const ContextOptions options = context ? context->options : ContextOptions();
    blueprint = live::make_blueprint(live::assemble(given_, options), blueprint.policy.limits,
                                     blueprint.model, options);
    if (!context) blueprint.policy.context.reset();
    blueprint.policy.fork_mode = mode;
    blueprint.policy.executor_model = executor_model;
    const std::string today = trace::encode(blueprint.prefix);
    prefix_differs_ = recorded != today;
    if (prefix_differs_) unreported_ = trace::first_difference(recorded, today);
  }

  void observe(const Blueprint& blueprint, const trace::RecordedStep& step,
               const std::vector<Effect>& effects) {
    limits_ = blueprint.policy.limits;
    if (const auto& context = blueprint.policy.context;
        context && std::holds_alternative<TurnStarted>(step.event))
      application_ = live::assemble(given_, context->options);
    if (std::holds_alternative<CuratorStarted>(step.event))
      throw Exception(ErrorCode::bad_input, "only turns can be compared, not a curator's run");
    if (const auto* start = std::get_if<TurnStarted>(&step.event)) {
      request_.user = start->user;
      request_.text = whole_request(start->session.history, start->text);
      open_.clear();
    }
    if (prefix_differs_ && unreported_) {
      findings_.changes.push_back(
          {step.number, step.agent, "the prefix", *std::exchange(unreported_, std::nullopt)});
    }
    if (const auto id = id_of(step.event)) {
      if (const auto asked = open_.extract({step.agent, *id})) compare(asked.mapped(), step);
    }
    for (const Effect& effect : effects) {
      if (prefix_differs_ && std::holds_alternative<CallModel>(effect))
        ++findings_.changed_requests;
      if (const auto id = id_of(effect); id && checks_.tools) open_[{step.agent, *id}] = effect;
    }
  }

  void compare(const Effect& asked, const trace::RecordedStep& step) {
    const Rerun today =
        std::visit([&](const auto& effect) { return this->rerun(effect, step.agent); }, asked);
    if (!today) return;
    ++findings_.calls;
    const std::string before = text_of(step.event);
    const std::string after = text_of(today->second);
    if (before == after) return;
    findings_.changes.push_back(
        {step.number, step.agent, today->first, trace::first_difference(before, after)});
  }

  Rerun rerun(const RunTool& effect, const AgentId& agent) {
    if (effect.name == fetch_tool) return std::nullopt;  // It reads the recording itself.
    const Tool* tool = live::find_tool(application_, effect.name);
    if (tool == nullptr) return gone(effect.name);
    // Memory is not the recording's to edit, whatever the flag says.
    if (!tool->read_only && !tool->plan && (!checks_.side_effects || tool->name == forget_tool)) {
      findings_.skipped_tools.insert(tool->name);
      return std::nullopt;
    }
    return {{tool->name + ' ' + effect.arguments.text(),
             live::run(*tool, effect, live::context_for(request_, agent, effect, limits_))}};
  }

  Rerun rerun(const CallHook& effect, const AgentId& /*agent*/) const {
    if (effect.hook != Hook::step)
      return {{boost::describe::enum_to_string(effect.hook, ""), live::run(application_, effect)}};
    if (live::find_step(application_, effect.name) == nullptr) return gone(effect.name);
    CallHook step = effect;
    step.turn.request = request_.text;
    step.turn.user = request_.user;
    return {{effect.name, live::run(application_, step)}};
  }

  template <class Other>
  Rerun rerun(const Other& /*effect*/, const AgentId& /*agent*/) const {
    return std::nullopt;
  }

  static Rerun gone(const std::string& name) {
    return {{name, ToolFinished{.result = {.content = "(the application no longer has it)"}}}};
  }

  const Application& given_;
  Application application_;
  const Checks& checks_;
  Findings findings_;
  /// A session of its own, so that no idempotency key of the recording is used again.
  TurnRequest request_{.session = live::new_session_id()};
  Limits limits_;
  bool prefix_differs_ = false;
  std::optional<trace::Difference> unreported_;
  std::map<std::pair<AgentId, EffectId>, Effect> open_;
};

}  // namespace

Findings recheck(std::istream& trace, const Application& application, const Checks& checks) {
  return Rechecker(application, checks).run(trace);
}

}  // namespace tine::replay
