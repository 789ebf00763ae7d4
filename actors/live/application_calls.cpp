#include "actors/live/application_calls.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/machines/results.hpp"
#include "prompts/sections.hpp"
#include "prompts/small_talk.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/secrets.hpp"
#include "protocols/tags.hpp"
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
    while (!earlier.empty() && earlier.back().role != Role::user) earlier = earlier.without_last();
    if (earlier.empty()) break;
    words = words_after_tags(earlier.back().content);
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

ToolFinished failed(const RunTool& effect, const ToolContext& context, const Error& error) {
  return live::failed(
      effect, in_one_line({error.code, Secrets(context.credentials).in_text(error.message)}));
}

ToolFinished succeeded(const std::vector<std::string>& shown_fields, const RunTool& effect,
                       const ToolContext& context, Json result) {
  if (!shown_fields.empty()) keep_fields(result, shown_fields);
  const Secrets secrets(context.credentials);
  result = secrets.in_json(std::move(result));
  Json notes = secrets.in_json(std::move(context.notes));
  return {.id = effect.id,
          .result =
              tool_result(effect.call_id, effect.name, dump_json(result), context.max_result_bytes),
          .notes = Value(std::move(notes))};
}

}  // namespace

ToolContext context_for(const TurnRequest& request, const AgentId& agent, const RunTool& effect,
                        const Limits& limits) {
  return {.session = request.session,
          .user = request.user,
          .request = request.text,
          .idempotency_key =
              fmt::format("{}/{}/{}.{}", request.session, agent, effect.id.step, effect.id.ordinal),
          .demand = effect.scope.demand,
          .state = effect.scope.state,
          .memory = effect.scope.memory,
          .max_result_bytes = static_cast<std::size_t>(limits.result_bytes),
          .history = effect.history,
          .credentials = request.credentials};
}

std::optional<ToolFinished> unknown_outcome(const Application& application, const RunTool& effect) {
  const Tool& tool = *find_tool(application, effect.name);
  if (tool.read_only || tool.idempotent || tool.plan) return std::nullopt;
  const Error unknown{ErrorCode::tool_failed,
                      "Outcome unknown: the process ended during this call, which may or may not "
                      "have taken effect."};
  return failed(effect, unknown);
}

const Tool* find_tool(const Application& application, std::string_view name) {
  const auto found = std::ranges::find(application.tools, name, &Tool::name);
  return found == application.tools.end() ? nullptr : &*found;
}

const MergeStep* find_step(const Application& application, std::string_view name) {
  const auto found = std::ranges::find(application.merge_steps, name, &MergeStep::name);
  return found == application.merge_steps.end() ? nullptr : &*found;
}

ToolFinished run(const Tool& tool, const RunTool& effect, const ToolContext& context) {
  try {
    if (!tool.plan) {
      return succeeded(tool.shown_fields, effect, context,
                       run_and_wait(tool, *effect.arguments, context));
    }
    Json state = *context.state;
    ToolFinished finished =
        succeeded(tool.shown_fields, effect, context, tool.plan(*effect.arguments, state, context));
    finished.state = Value(Secrets(context.credentials).in_json(std::move(state)));
    return finished;
  } catch (...) {
    return failed(effect, context, thrown_by_tool());
  }
}

void start_async(const Tool& tool, const RunTool& effect, const ToolContext& context,
                 const std::function<void(ToolFinished)>& on_done) {
  // The reply may outlive the runtime, and `tool` with it.
  const ToolReply reply(
      [shown_fields = tool.shown_fields, &effect, &context, on_done](Json result) {
        on_done(succeeded(shown_fields, effect, context, std::move(result)));
      },
      [&effect, &context, on_done](const Error& error) {
        on_done(failed(effect, context, error));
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

StepFinished run(const MergeStep& step, const RunStep& effect) {
  try {
    return {effect.id, Value(step.run(effect.turn))};
  } catch (...) {
    return {effect.id, Value(error_json(caught()))};
  }
}

ContextReady run(const Application& application, const GetContext& effect) {
  try {
    const TurnView& turn = effect.turn;
    ContextReady context{
        .id = effect.id,
        .user_sections = Value(prompts::render_sections(application, Changes::per_user, turn)),
        .turn_sections = Value(prompts::render_sections(application, Changes::per_turn, turn))};
    if (application.turn_context) context.tags = Value(application.turn_context(turn));
    if (application.documents && !prompts::is_small_talk(turn.request))
      context.passages = Value(passages_for(*application.documents, turn));
    return context;
  } catch (...) {
    return {.id = effect.id, .error = caught()};
  }
}

ContextReady run(const Application& application, const GetBrief& effect) {
  try {
    return {effect.id, Value(application.brief(*effect.demand))};
  } catch (...) {
    return {.id = effect.id, .error = caught()};
  }
}

ResultChecked run(const Application& application, const CheckResult& effect) {
  try {
    Finding finding = application.check_result(*effect.demand, effect.history);
    if (finding.error) throw Exception(finding.error->code, finding.error->message);
    if (finding.status != ForkStatus::found && finding.status != ForkStatus::not_found) {
      throw Exception(ErrorCode::rejected, "the executor's result was not accepted");
    }
    return {effect.id, std::move(finding)};
  } catch (...) {
    return {effect.id, failed_finding(caught(ErrorCode::rejected))};
  }
}

AnswerReady run(const Application& application, const CheckAnswer& effect) {
  try {
    return {effect.id, made_valid(application.check_answer(effect.turn))};
  } catch (...) {
    return {.id = effect.id, .error = caught(ErrorCode::rejected)};
  }
}

AnswerReady run(const Application& application, const MakeFallback& effect) {
  try {
    return {effect.id, made_valid(application.fallback(effect.turn))};
  } catch (...) {
    return {.id = effect.id, .error = caught()};
  }
}

}  // namespace tine::live
