#pragma once

// The trace format, field by field. Renaming a field here breaks stored traces. Adding one does
// not, because a field that is empty is not written and one that is missing reads as its default.

#include <boost/describe/class.hpp>

#include "protocols/effects.hpp"
#include "protocols/limits.hpp"
#include "protocols/names.hpp"

namespace tine {

BOOST_DESCRIBE_STRUCT(ToolSchema, (), (name, description, parameters))
BOOST_DESCRIBE_STRUCT(Prefix, (), (system, tools))
BOOST_DESCRIBE_ENUM(ToolKind, ordinary, planning, dispatch, finishing, asking, reporting)
BOOST_DESCRIBE_STRUCT(ToolPolicy, (),
                      (name, kind, callers, read_only, is_search, polled, wraps, needs_approval,
                       forks, is_validated))
BOOST_DESCRIBE_STRUCT(FirstSearch, (), (tool, arguments))
BOOST_DESCRIBE_STRUCT(ReplyForms, (), (plan, answer, search, result))
BOOST_DESCRIBE_STRUCT(ReplyShape, (), (tools, form))
BOOST_DESCRIBE_STRUCT(StepPolicy, (), (name, tasks, by_default))
BOOST_DESCRIBE_STRUCT(ContextPolicy, (),
                      (options, compaction_prompt, pinned_tools, has_documents, no_basis))
BOOST_DESCRIBE_STRUCT(Policy, (),
                      (limits, tools, merge_steps, finish_hint, state_name, has_turn_context,
                       has_result_check, has_answer_check, has_fallback, has_brief, fork_mode,
                       context, required, first_search, forms, tells_first, hidden_members, join,
                       judges, hedge, escalate, executor_model))
BOOST_DESCRIBE_STRUCT(ModelIdentity, (), (dialect, model, provider, wire))

BOOST_DESCRIBE_STRUCT(ToolCall, (), (id, name, arguments, opaque))
BOOST_DESCRIBE_STRUCT(Message, (), (role, content, calls, call_id, tool, is_error, opaque))
BOOST_DESCRIBE_STRUCT(Error, (), (code, message))
BOOST_DESCRIBE_STRUCT(Usage, (),
                      (model_calls, input_tokens, cached_tokens, output_tokens, cache_write_tokens,
                       uncounted_calls, uncounted_cache_calls, cost))
BOOST_DESCRIBE_STRUCT(Finding, (), (status, result, data, error, partial, forks, lost, score))
BOOST_DESCRIBE_STRUCT(Fork, (), (index, demand, finding))
BOOST_DESCRIBE_STRUCT(Answer, (), (status, text, items, sources, output))
BOOST_DESCRIBE_STRUCT(LimitReached, (), (limit, message))
BOOST_DESCRIBE_STRUCT(Shortfalls, (), (limits, lost_work))
BOOST_DESCRIBE_STRUCT(TurnContext, (), (tags, user_sections, turn_sections, passages))
BOOST_DESCRIBE_STRUCT(EarlierRead, (), (run, result))
BOOST_DESCRIBE_ENUM(Hook, context, brief, check_result, step, check_answer, fallback, judge,
                    validate)
BOOST_DESCRIBE_STRUCT(Draft, (), (text, tool, arguments))
BOOST_DESCRIBE_STRUCT(Progress, (),
                      (kind, agent, text, fork, arguments, session, call, result, error, usage,
                       seconds))
BOOST_DESCRIBE_STRUCT(TurnView, (),
                      (request, user, history, turn_start, shown_items, state, memory, tasks, forks,
                       steps, draft))
BOOST_DESCRIBE_STRUCT(SessionState, (),
                      (history, shown_items, state, memory, memory_revision, serial, epoch, forks,
                       citable, token_scale))
BOOST_DESCRIBE_STRUCT(CallScope, (), (demand, state, memory))
BOOST_DESCRIBE_STRUCT(OpenResults, (), (messages, dispatch_slot, first_fork, room_tokens))
BOOST_DESCRIBE_STRUCT(Rewrite, (), (before, removed))
BOOST_DESCRIBE_STRUCT(PartSizes, (), (instructions, tools, memory, history, material))
BOOST_DESCRIBE_STRUCT(RequestFacts, (), (version, tokens, cited))
BOOST_DESCRIBE_STRUCT(FailedAttempt, (), (error, queued_us, sent_us, failed_us))
BOOST_DESCRIBE_STRUCT(ModelOutcome, (),
                      (reply, error, usage, attempts, first_byte_us, total_us, queued_us, model,
                       note, sent_us, first_token_us, retried))

BOOST_DESCRIBE_STRUCT(TurnStarted, (),
                      (text, user, unix_ms, session, request_id, pinned, turn_id, defers_approvals,
                       fork, files, traceparent))
BOOST_DESCRIBE_STRUCT(ExecutorStarted, (), (scope, inherited, sections, quorum, races))
BOOST_DESCRIBE_STRUCT(MergeStarted, (),
                      (turn, results, summarise, token_scale, passages, shape, stream_text))
BOOST_DESCRIBE_STRUCT(CuratorStarted, (), (session, unix_ms))
BOOST_DESCRIBE_STRUCT(ModelFinished, (), (id, outcome, request))
BOOST_DESCRIBE_STRUCT(ToolFinished, (), (id, result, state, notes, files))
BOOST_DESCRIBE_STRUCT(Decided, (), (id, approved, arguments, reason, error))
BOOST_DESCRIBE_STRUCT(StoreReplied, (), (id, output, error))
BOOST_DESCRIBE_STRUCT(HookReturned, (), (id, output, context, finding, answer, error))
BOOST_DESCRIBE_STRUCT(TimerFired, (), (id))
BOOST_DESCRIBE_STRUCT(ForkFinished, (), (child, finding, citable, shortfalls, has_written))
BOOST_DESCRIBE_STRUCT(MergeFinished, (), (child, history, steps, reply, error, cut_by))
BOOST_DESCRIBE_STRUCT(ChildCrashed, (), (child, error))
BOOST_DESCRIBE_STRUCT(Stop, (), (reason))
BOOST_DESCRIBE_STRUCT(Lagging, (), (executor))
BOOST_DESCRIBE_STRUCT(ToolForked, (), (run, name, request))

// The view that a hook gets is left out: it only repeats what the trace already holds.
BOOST_DESCRIBE_STRUCT(CallModel, (),
                      (id, history, stream_text, rewrite, turns_to_compact, passages, shape,
                       can_conclude))
BOOST_DESCRIBE_STRUCT(RunTool, (), (id, name, call_id, arguments, scope, repeats, approval))
BOOST_DESCRIBE_STRUCT(AskApproval, (), (id, name, arguments))
BOOST_DESCRIBE_STRUCT(CallHook, (), (id, hook, name))
BOOST_DESCRIBE_STRUCT(UseStore, (), (id, operation, session, task, proposal))
BOOST_DESCRIBE_STRUCT(SetTimer, (), (id, after_ms, then_ms, round))
BOOST_DESCRIBE_STRUCT(Spawn, (), (child, start))
BOOST_DESCRIBE_STRUCT(StopChild, (), (child, reason))
BOOST_DESCRIBE_STRUCT(Report, (), (event))
BOOST_DESCRIBE_STRUCT(GiveForks, (), (run, name, forks))
BOOST_DESCRIBE_STRUCT(Emit, (), (progress))
BOOST_DESCRIBE_STRUCT(EndTurn, (), (answer, error, forks, session, limits))

namespace trace {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;

template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

}  // namespace trace
/// A field keeps its name in the format when the code's changes.
constexpr std::string_view recorded_name(std::string_view field) {
  return field == "citable" ? "grounds" : field;
}

}  // namespace tine
