#include "actors/simulation/invariants.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "prompts/budget.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"

namespace tine::simulation {
namespace {

constexpr std::string_view history_grows = "history only grows";
constexpr std::string_view every_call_answered = "every call gets its result";
constexpr std::string_view nothing_invented = "nothing is invented";
constexpr std::string_view code_enforces = "code enforces the gates";
constexpr std::string_view failure_is_local = "a child's failure costs only that child";
constexpr std::string_view one_writer = "each store has one writer";
constexpr std::string_view named_limits = "named limits";
constexpr std::string_view isolation = "no executor sees a sibling's data";

bool waits_for_all(const Join& join) {
  return join.first == 0 && join.deadline_s == 0 && !join.stop_on_failure &&
         join.best != Join::Best::vote;
}

}  // namespace

void violated(std::string_view rule, const std::string& detail) {
  throw Exception(ErrorCode::internal, fmt::format("{}: {}", rule, detail));
}

void Invariants::check(const trace::RecordedStep& step, const std::vector<Effect>& effects) {
  step_ = &step;
  agent_ = &agents_[step.agent];
  if (const auto id = id_of(step.event); id && !agent_->answered.insert(*id).second) {
    return require(effects.empty(), "a result counts once", "a repeated one has effects");
  }
  take(step.event);
  for (const Effect& effect : effects) {
    std::visit([this](const auto& alternative) { this->see(alternative); }, effect);
  }
  std::map<int, int> widths;
  for (const AgentId& child : agent_->running)
    require(++widths[child.round()] <= rulebook_.limits().fork_width, named_limits,
            "the fork is too wide");
}

void Invariants::take(const Event& event) {
  if (const auto* turn = std::get_if<TurnStarted>(&event)) {
    root_ = agent_;
    session_ = turn->session;
    root_->last_request = session_.history;
    planned_states_ = {session_.state.text()};
    if (turn->fork) root_->join = turn->fork->join.value_or(rulebook_.policy().join);
    root_->ends_with_forks = turn->fork && !turn->fork->summarise;
  } else if (const auto* hook = std::get_if<HookReturned>(&event)) {
    // A number is a judge's verdict.
    if (agent_->is_executor && !hook->finding && !hook->output->is_number())
      agent_->demand_additions = hook->output;
  } else if (const auto* model = std::get_if<ModelFinished>(&event)) {
    if (!agent_->is_curator) take(model->outcome);
  } else if (const auto* decided = std::get_if<Decided>(&event);
             decided != nullptr && decided->approved) {
    agent_->approved[decided->id] =
        decided->arguments->is_null() ? agent_->asked.at(decided->id) : decided->arguments;
  } else if (const auto* tool = std::get_if<ToolFinished>(&event)) {
    agent_->reads.erase(tool->id);
    if (agent_->write == tool->id) agent_->write.reset();
    agent_->heard.insert(tool->result.content);
    results_ += tool->result.content;
    if (tool->state) planned_states_.insert(tool->state->text());
  }
  std::visit(
      [this](const auto& report) {
        if constexpr (requires { report.child; }) agent_->running.erase(report.child);
      },
      event);
  agent_->may_stop_children |= agent_->join || std::holds_alternative<ToolForked>(event) ||
                               std::holds_alternative<Lagging>(event);
  agent_->is_curator |= std::holds_alternative<CuratorStarted>(event);
  agent_->was_stopped |= std::holds_alternative<Stop>(event);
  // What is under way may have been given up.
  if (std::holds_alternative<TimerFired>(event)) agent_->reads.clear();
}

void Invariants::take(const ModelOutcome& outcome) {
  Watched& speaker = agent_->is_executor ? *agent_ : *root_;
  if (outcome.reply) agent_->heard.insert(outcome.reply->content);
  if (outcome.error && outcome.error->code == ErrorCode::context_too_long)
    speaker.had_overflow = true;
  if (!std::exchange(speaker.has_asked, false) || !outcome.error ||
      outcome.error->code != ErrorCode::budget)
    return;
  // No model has read that request.
  speaker.last_request = speaker.request_before;
  --speaker.model_calls;
}

void Invariants::see(const CallModel& effect) {
  require(!agent_->was_stopped, "a cancel starts nothing", "it calls the model");
  if (agent_->is_curator) return;
  // The merge speaks in the main agent's conversation.
  Watched& speaker = agent_->is_executor ? *agent_ : *root_;
  const Limits& limits = rulebook_.limits();
  const prompts::Budget budget(rulebook_.policy().context->options);
  require(!budget.has_window() ||
              rulebook_.prefix_tokens() + guess_tokens(effect.history) <= budget.ceiling(),
          named_limits, "a request overflows the window");
  check_results(effect.history, false);
  if (effect.turns_to_compact) return;
  // One more is the retry after an overflow.
  require(
      ++speaker.model_calls <= (speaker.is_executor ? limits.executor_steps : limits.turn_steps) +
                                   (speaker.had_overflow ? 1 : 0),
      named_limits, "too many model calls");
  require(extends(effect.rewrite ? effect.rewrite->before : effect.history, speaker.last_request),
          history_grows, "a request rewrites the last");
  speaker.request_before = effect.rewrite ? History() : speaker.last_request;
  speaker.last_request = effect.history;
  speaker.has_asked = true;
  for (const Message* message : effect.history.messages()) {
    require(message->tool != dispatch_tool || message->is_error ||
                std::ssize(message->content) <= limits.dispatch_result_bytes,
            named_limits, "a dispatch's result is too long");
  }
  if (effect.rewrite && !speaker.is_executor) {
    session_.history = effect.history;
    while (session_.history.size() > last_request_at(effect.history) + 1)
      session_.history = session_.history.without_last();
    ++session_.epoch;
  }
  if (speaker.is_executor) check_isolation(effect.history);
}

void Invariants::see(const RunTool& effect) {
  require(!agent_->was_stopped, "a cancel starts nothing", "it runs a tool");
  const ToolPolicy& tool = *rulebook_.find_tool(effect.name);
  require(tool.callers != (agent_->is_executor ? Callers::main_agent : Callers::executors),
          code_enforces, "it runs a tool that is not for it");
  require(effect.scope.demand.text() == agent_->demand.text(), isolation,
          "a tool gets another demand");
  if (tool.needs_approval) {
    const auto approved = agent_->approved.extract(effect.approval.value_or(effect.id));
    require(approved && approved.mapped().text() == effect.arguments.text(), "approval",
            "it runs a call that was not approved, or not so, or runs it twice");
  }
  const bool writes = tool.kind == ToolKind::ordinary && !tool.read_only;
  // A tool's fork counts as that tool's call. It is told to stop when the call ends.
  const bool is_dispatching = std::ranges::any_of(agent_->running, [this](const AgentId& child) {
    return !agent_->tool_rounds.contains(child.round());
  });
  require(!agent_->write && (!writes || (agent_->reads.empty() && !is_dispatching)),
          "reads see writes", "a call with side effects runs beside another");
  if (writes) agent_->write = effect.id;
  agent_->has_written |= writes;
  if (!writes) agent_->reads.insert(effect.id);
  // A repeat is free, and so is the search that comes before the first model call.
  if (!agent_->is_executor || !tool.is_search || effect.repeats || agent_->model_calls == 0) return;
  require(++agent_->searches[tool.name] <= rulebook_.limits().executor_searches, named_limits,
          "too many searches");
}

void Invariants::see(const AskApproval& effect) {
  require(!agent_->was_stopped, "a cancel starts nothing", "it asks for an approval");
  agent_->asked[effect.id] = effect.arguments;
}

void Invariants::see(const UseStore& /*effect*/) {
  require(agent_->is_curator, one_writer, "it is not the curator, and uses the store");
}

void Invariants::see(const Spawn& effect) {
  require(!agent_->was_stopped, "a cancel starts nothing", "it spawns");
  require(!agents_.contains(effect.child), "a result counts once", "a child starts twice");
  Watched& child = agents_[effect.child];
  const auto* start = std::get_if<ExecutorStarted>(&effect.start);
  if (start == nullptr) return;
  child = {.is_executor = true,
           .depth = agent_->depth + 1,
           .demand = start->scope.demand,
           .last_request = start->inherited,
           .inherited = start->inherited.size()};
  child.inherited_digest = start->inherited.digest();
  require(start->inherited.empty() || extends(start->inherited, agent_->last_request),
          history_grows, "a child inherits another history than its parent's");
  for (const AgentId& sibling : agent_->running)
    require(sibling.round() != effect.child.round() ||
                agents_.at(sibling).inherited_digest == start->inherited.digest(),
            isolation, "siblings inherit different histories");
  const AgentId first = effect.child.parent().executor(effect.child.round(), effect.child.index());
  require(effect.child == first || !agents_.at(first).has_written, "no side effect runs twice",
          "a demand that had one is tried again");
  require(!agent_->finished.contains(first), "a result counts once",
          "a finished demand is tried again");
  agent_->running.insert(effect.child);
  if (std::holds_alternative<ToolForked>(step_->event))
    agent_->tool_rounds.insert(effect.child.round());
  if (!agent_->tool_rounds.contains(effect.child.round()))
    agent_->rounds.insert(effect.child.round());
  require(child.depth <= rulebook_.limits().depth, named_limits, "the fork is too deep");
  require(std::ssize(agent_->rounds) <= rulebook_.limits().fork_rounds, named_limits,
          "too many rounds");
}

void Invariants::see(const StopChild& /*effect*/) {
  require(is_interruption() || agent_->may_stop_children || !waits_for_all(rulebook_.policy().join),
          failure_is_local, "it stops a child, and was not stopped itself");
}

void Invariants::see(const Report& effect) {
  require(agent_->running.empty(), "finished work is kept", "it reports with forks running");
  const auto* report = std::get_if<ForkFinished>(&effect.event);
  if (report != nullptr && report->finding.status == ForkStatus::found)
    check_typed(report->finding.result, result_tool);
}

void Invariants::check_typed(const Value& result, std::string_view tool) const {
  const ToolPolicy* typed = rulebook_.find_tool(tool);
  if (typed == nullptr) return;
  const Json given = typed->wraps ? Json{{wrapped_member, *result}} : *result;
  Json mended = given;
  require(!rulebook_.conform(*typed, mended) && mended == given, code_enforces,
          "a result misses its schema");
}

void Invariants::see(const Emit& effect) {
  const Progress& progress = effect.progress;
  if (progress.kind != Progress::Kind::fork_finished) return;
  const AgentId child = AgentId::parse(progress.agent);
  require(agent_->finished.insert(child).second, "a result counts once", "a fork finishes twice");
  require(!agent_->running.contains(child) || agents_.contains(child.parent().executor(
                                                  child.round(), child.index(), AgentId::twin)),
          "finished work is kept", "a fork finishes while its executor runs");
  // One that never started.
  if (!agents_.contains(child))
    return require(progress.fork->finding.error.has_value(), nothing_invented,
                   "a finding has no executor");
  const auto is_attempt = [&](const AgentId& other) {
    return other.round() == child.round() && other.index() == child.index();
  };
  const auto* report = std::get_if<ForkFinished>(&step_->event);
  const auto* crash = std::get_if<ChildCrashed>(&step_->event);
  require((report != nullptr && is_attempt(report->child) &&
           report->finding.status == progress.fork->finding.status &&
           report->finding.result.text() == progress.fork->finding.result.text()) ||
              (crash != nullptr && is_attempt(crash->child)),
          failure_is_local, "a fork's finding is not its executor's");
  require(progress.fork->demand.text() == agents_.at(child).demand.text(), isolation,
          "a finding is filed under another demand");
}

void Invariants::see(const EndTurn& effect) {
  require(agent_->running.empty(), "each turn ends once", "it ends with forks running");
  if (agent_->is_curator) return;
  const auto& [answer, error, forks, session, limits] = effect;
  if (answer.status == TurnStatus::answered) {
    if (!agent_->ends_with_forks) check_typed(answer.output, answer_tool);
    require(rulebook_.policy().required != Required::fork || rulebook_.policy().has_fallback ||
                !forks.empty(),
            code_enforces, "it answers without the fork that is required");
  }
  require(error.has_value() == (answer.status == TurnStatus::failed), failure_is_local,
          "a failure has no error");
  require(extends(session.history,
                  session.epoch == session_.epoch ? root_->last_request : session_.history),
          history_grows, "the turn's end rewrites its last request");
  check_results(session.history, answer.status == TurnStatus::needs_input);
  require(planned_states_.contains(session.state.text()), one_writer,
          "no planning tool set this state");
  for (int index = 0; const Fork& fork : forks) {
    require(fork.index == index++, "the merge orders by fork index", "the forks are out of order");
    require(!fork.finding.error || fork.finding.lost ||
                (answer.status != TurnStatus::not_found && answer.status != TurnStatus::answered),
            nothing_invented, "what could not be searched passes as checked");
  }
  if (agent_->join && agent_->rounds.size() == 1) check_join(*agent_->join, forks);
  if (!subject_.audit || !rulebook_.policy().has_answer_check) return;
  const std::string fault = subject_.audit(answer, *session.state, results_);
  require(fault.empty(), nothing_invented, fault);
}

void Invariants::check_join(const Join& join, std::span<const Fork> forks) const {
  const auto counts = [](const Fork& fork) {
    return fork.finding.status == ForkStatus::found && !fork.finding.lost;
  };
  const auto winners = std::ranges::count_if(forks, counts);
  const bool wants_best = join.best != Join::Best::none;
  require(winners <= (wants_best ? 1 : join.first) || (!wants_best && join.first == 0), "joins",
          "too many results count");
  for (const Fork& fork : forks) {
    // An object may come as its text.
    const Json& result = *fork.finding.result;
    const bool is_object =
        result.is_object() ||
        (result.is_string() && parse_json(result.get<std::string>()).value_or(nullptr).is_object());
    require(!counts(fork) || join.schema.is_null() || is_object, "joins",
            "a result that is not good counts");
    require(fork.finding.lost || counts(fork) || join.stop_on_failure || winners == 0 ||
                (!wants_best && winners != join.first),
            "joins", "a loser counts");
    for (const Fork& other : forks) {
      if (!counts(fork) || !other.finding.score) continue;
      require(join.best == Join::Best::lowest ? fork.finding.score <= other.finding.score
                                              : fork.finding.score >= other.finding.score,
              "joins", "the winner is not the best");
    }
  }
}

void Invariants::check_isolation(const History& request) const {
  Json extended = *agent_->demand;
  if (agent_->demand_additions->is_object()) extended.merge_patch(*agent_->demand_additions);
  const std::string demand = escape_tags_in_json(dump_json(extended));
  for (const Message* message : request.messages(agent_->inherited)) {
    const std::string& text =
        message->role == Role::tool ? data_of(*message).text() : message->content;
    const bool is_own = message->role == Role::user
                            ? escape_tags_in_json(fact_in(*message, demand_tag).text()) == demand
                            : message->is_error || message->tool == dispatch_tool || text.empty() ||
                                  text.find("evicted") != std::string::npos ||
                                  agent_->heard.contains(text);
    require(is_own, isolation, "its request holds a message that it was never given");
  }
}

void Invariants::check_results(const History& history, bool may_ask) const {
  std::set<std::string_view> ids;
  std::span<const ToolCall> open;
  for (const Message* message : history.messages()) {
    if (message->role == Role::tool) {
      require(!open.empty() && open.front().id == message->call_id && !message->content.empty(),
              every_call_answered, "a result is empty or out of place");
      open = open.subspan(1);
      continue;
    }
    require(open.empty(), every_call_answered, "a call has none");
    open = message->calls;
    for (const ToolCall& call : open)
      require(ids.insert(call.id).second, every_call_answered, "two calls have one id");
  }
  require(open.size() == (may_ask ? 1 : 0), every_call_answered, "the last call has none");
}

bool Invariants::is_interruption() const {
  return std::holds_alternative<Stop>(step_->event) ||
         std::holds_alternative<TimerFired>(step_->event);
}

void Invariants::require(bool holds, std::string_view rule, std::string_view detail) const {
  if (!holds)
    violated(rule,
             fmt::format("step {}, agent {}: {}", step_->number, step_->agent.text(), detail));
}

}  // namespace tine::simulation
