#include "actors/live/application_calls.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "prompts/sections.hpp"
#include "prompts/small_talk.hpp"
#include "protocols/errors.hpp"
#include "protocols/findings.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/secrets.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"
#include "protocols/tool_reply.hpp"
#include "tools/documents/retrieval.hpp"

namespace tine::live {
namespace {

Error caught(ErrorCode code = ErrorCode::tool_failed) {
  return to_error(std::current_exception(), code);
}

/// A trace holds valid UTF-8 only, and the machine must see what the trace holds.
std::optional<Answer> made_valid(std::optional<Answer> answer) {
  if (answer) answer->text = to_utf8(std::move(answer->text));
  return answer;
}

/// A reply such as "yes" or an order's number is still about the request before it.
Json passages_for(const Documents& documents, const TurnView& turn) {
  constexpr std::int64_t reply_tokens = 3;
  constexpr std::size_t turns_back = 3;
  Json passages = tools::retrieve(documents, turn.request, SIZE_MAX);
  History earlier = turn.history;
  std::string words = turn.request;
  for (std::size_t back = 0;
       passages.empty() && guess_tokens(words) <= reply_tokens && back < turns_back; ++back) {
    while (!earlier.empty() && !is_request(earlier.back())) earlier = earlier.without_last();
    if (earlier.empty()) break;
    words = user_words(earlier.back());
    earlier = earlier.without_last();
    passages = tools::retrieve(documents, words, SIZE_MAX);
  }
  return passages;
}

/// Not yet cut to one line, which could leave half of a secret.
Error thrown_by_tool() {
  try {
    throw;
  } catch (const Exception& cause) {
    return cause.error();
  } catch (const std::exception& cause) {
    return {ErrorCode::tool_failed, cause.what()};
  } catch (...) {
    return caught();
  }
}

ToolFinished failed_call(const RunTool& effect, const ToolContext& context, const Error& error) {
  return failed(effect,
                in_one_line({error.code, Secrets(context.credentials).in_text(error.message)}));
}

/// How the model is shown a tool's results.
struct Showing {
  explicit Showing(const Tool& tool) : fields(tool.shown_fields), plain_text(tool.plain_text) {}

  std::vector<std::string> fields;
  bool plain_text;
};

ToolFinished succeeded(const Showing& showing, const RunTool& effect, const ToolContext& context,
                       Json result) {
  if (!showing.fields.empty()) keep_fields(result, showing.fields);
  FileData files;
  // The call has taken effect, so a file that cannot be used does not fail it.
  lift_files(result, context.max_file_bytes, files, BadFile::is_described);
  const Secrets secrets(context.credentials);
  result = secrets.in_json(std::move(result));
  Json notes = secrets.in_json(std::move(context.notes));
  Message message =
      tool_result(effect.call_id, effect.name, dump_json(result), context.max_result_bytes);
  return {.id = effect.id,
          .result = showing.plain_text ? as_plain_text(std::move(message)) : std::move(message),
          .notes = Value(std::move(notes)),
          .files = std::move(files)};
}

TurnContext context_of(const Application& application, const TurnView& turn) {
  TurnContext context{
      .user_sections = Value(prompts::render_sections(application, Changes::per_user, turn)),
      .turn_sections = Value(prompts::render_sections(application, Changes::per_turn, turn))};
  if (application.turn_context) context.tags = Value(application.turn_context(turn));
  if (application.documents && !prompts::is_small_talk(turn.request))
    context.passages = Value(passages_for(*application.documents, turn));
  return context;
}

// A turn that began before a deploy may call on a hook or a step that has since gone.

Json run_step(const Application& application, const CallHook& effect) {
  const MergeStep* step = find_step(application, effect.name);
  if (step == nullptr) throw Exception(ErrorCode::tool_failed, "this step has been removed");
  return step->run(effect.turn);
}

double run_judge(const Application& application, const CallHook& effect) {
  const auto judge = application.judges.find(effect.name);
  if (judge == application.judges.end())
    throw Exception(ErrorCode::tool_failed, "this judge has been removed");
  const Fork& fork = effect.turn.forks.front();
  const double verdict = judge->second(*fork.demand, *fork.finding.result);
  if (!std::isfinite(verdict))
    throw Exception(ErrorCode::tool_failed, "the judge " + effect.name + " gave no finite number");
  return verdict;
}

void run_validator(const Application& application, const CallHook& effect) {
  const auto* validator = validator_of(application, effect.name);
  if (validator == nullptr) return;
  const Json& arguments = *effect.arguments;
  if (effect.name == dispatch_tool) {
    for (std::size_t at = 0; const Json& demand : member(arguments, "demands")) {
      try {
        (*validator)(demand);
      } catch (...) {
        throw Exception(ErrorCode::bad_input, fmt::format("demands[{}]: {}", at, caught().message));
      }
      ++at;
    }
    return;
  }
  const Json& typed =
      effect.name == answer_tool ? application.output_schema : application.result_schema;
  const bool is_wrapped =
      find_tool(application, effect.name) == nullptr && member(typed, "type") != "object";
  (*validator)(is_wrapped ? member(arguments, wrapped_member) : arguments);
}

Answer unchecked(const TurnView& turn) {
  return {.status = status_of(turn.forks), .text = turn.draft->text};
}

Finding checked_result(const Application& application, const CallHook& effect) try {
  if (!application.check_result) return {.result = Value(effect.turn.history.back().content)};
  Finding finding = application.check_result(*effect.demand, effect.turn.history);
  if (finding.error) throw Exception(finding.error->code, finding.error->message);
  if (finding.status != ForkStatus::found && finding.status != ForkStatus::not_found) {
    throw Exception(ErrorCode::rejected, "the executor's result was not accepted");
  }
  return finding;
} catch (...) {
  return failed_finding(caught(ErrorCode::rejected));
}

}  // namespace

ToolContext context_for(const TurnRequest& request, const AgentId& agent, const RunTool& effect,
                        const Limits& limits) {
  const EffectId id = effect.approval.value_or(effect.id);
  return {.session = request.session,
          .user = request.user,
          .request = request.text,
          .idempotency_key =
              fmt::format("{}/{}/{}.{}", request.session, agent.text(), id.step, id.ordinal),
          .demand = effect.scope.demand,
          .state = effect.scope.state,
          .memory = effect.scope.memory,
          .max_result_bytes = static_cast<std::size_t>(limits.result_bytes),
          .history = effect.history,
          .credentials = request.credentials,
          .max_file_bytes = limits.file_bytes};
}

std::optional<ToolFinished> unknown_outcome(const Application& application, const Effect& effect) {
  const auto* call = std::get_if<RunTool>(&effect);
  if (call == nullptr) return std::nullopt;
  const Tool* tool = find_tool(application, call->name);
  if (tool != nullptr && (tool->read_only || tool->idempotent || tool->plan)) return std::nullopt;
  const Error unknown{ErrorCode::tool_failed,
                      "Outcome unknown: the process ended during this call, which may or may not "
                      "have taken effect."};
  return failed(*call, unknown);
}

const Tool* find_tool(const Application& application, std::string_view name) {
  const auto found = std::ranges::find(application.tools, name, &Tool::name);
  return found == application.tools.end() ? nullptr : &*found;
}

const MergeStep* find_step(const Application& application, std::string_view name) {
  const auto found = std::ranges::find(application.merge_steps, name, &MergeStep::name);
  return found == application.merge_steps.end() ? nullptr : &*found;
}

const std::function<void(const Json&)>* validator_of(const Application& application,
                                                     std::string_view tool) {
  const std::function<void(const Json&)>* found = nullptr;
  if (tool == dispatch_tool) found = &application.validate_demand;
  if (tool == result_tool) found = &application.validate_result;
  if (tool == answer_tool) found = &application.validate_output;
  if (const Tool* own = find_tool(application, tool)) found = &own->validate;
  return found != nullptr && *found ? found : nullptr;
}

ToolFinished run(const Tool& tool, const RunTool& effect, const ToolContext& context) {
  try {
    if (!tool.plan) {
      return succeeded(Showing(tool), effect, context,
                       run_and_wait(tool, *effect.arguments, context));
    }
    Json state = *context.state;
    ToolFinished finished =
        succeeded(Showing(tool), effect, context, tool.plan(*effect.arguments, state, context));
    finished.state = Value(Secrets(context.credentials).in_json(std::move(state)));
    return finished;
  } catch (...) {
    return failed_call(effect, context, thrown_by_tool());
  }
}

void start_async(const Tool& tool, const RunTool& effect, const ToolContext& context,
                 const std::function<void(ToolFinished)>& on_done) {
  // The reply may outlive the runtime, and `tool` with it.
  const ToolReply reply(
      [showing = Showing(tool), &effect, &context, on_done](Json result) {
        on_done(succeeded(showing, effect, context, std::move(result)));
      },
      [&effect, &context, on_done](const Error& error) {
        on_done(failed_call(effect, context, error));
      });
  try {
    tool.run_async(*effect.arguments, context, reply);
  } catch (...) {
    reply.fail(thrown_by_tool());
  }
}

ToolFinished failed(const RunTool& effect, const Error& error) {
  return {effect.id, error_result(effect.call_id, effect.name, error)};
}

Error queue_full() {
  return {ErrorCode::overloaded, "too many calls are waiting for a thread (limits.queued_tools)"};
}

bool may_block(const Application& application, const CallHook& effect) {
  if (effect.hook == Hook::step) {
    const MergeStep* step = find_step(application, effect.name);
    return step != nullptr && step->blocking;
  }
  if (application.hooks_block || effect.hook == Hook::validate) return true;
  if (effect.hook != Hook::context) return effect.hook == Hook::brief || effect.hook == Hook::judge;
  const auto renders = [](const Section& section) { return static_cast<bool>(section.render); };
  return application.documents || std::ranges::any_of(application.sections, renders);
}

HookReturned run(const Application& application, const CallHook& effect) {
  const auto is_lost = [](const Fork& fork) { return fork.finding.lost; };
  if (std::ranges::any_of(effect.turn.forks, is_lost)) {
    CallHook without_losers = effect;
    std::erase_if(without_losers.turn.forks, is_lost);
    return run(application, without_losers);
  }
  HookReturned result{effect.id};
  try {
    switch (effect.hook) {
      case Hook::context:
        result.context = context_of(application, effect.turn);
        break;
      case Hook::brief:
        if (application.brief) result.output = Value(application.brief(*effect.demand));
        break;
      case Hook::check_result:
        result.finding = checked_result(application, effect);
        break;
      case Hook::step:
        result.output = Value(run_step(application, effect));
        break;
      case Hook::judge:
        result.output = Value(run_judge(application, effect));
        break;
      case Hook::validate:
        run_validator(application, effect);
        break;
      case Hook::check_answer:
        result.answer = made_valid(application.check_answer ? application.check_answer(effect.turn)
                                                            : unchecked(effect.turn));
        break;
      case Hook::fallback:
        if (application.fallback) result.answer = made_valid(application.fallback(effect.turn));
    }
  } catch (...) {
    result.error =
        caught(effect.hook == Hook::check_answer ? ErrorCode::rejected : ErrorCode::tool_failed);
  }
  return result;
}

}  // namespace tine::live
