#pragma once

// The one schema of options and results: the members of the public structs, by name. The command
// line's settings, Python's arguments and results, and the types in tine/settings.py follow from
// it. What a trace records is listed in trace/fields.hpp, which this extends.
//
// tests/python/test_parity.py fails if a member of such a struct is missing here or in Python.

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include <boost/describe/class.hpp>
#include <boost/describe/enumerators.hpp>

#include "protocols/context.hpp"
#include "protocols/reflect.hpp"
#include "tine/mcp.hpp"
#include "tine/replay.hpp"
#include "tine/rerun.hpp"
#include "tine/web_search.hpp"
#include "tine/worker.hpp"
#include "trace/fields.hpp"

namespace tine {

// A model.
BOOST_DESCRIBE_STRUCT(HttpSettings, (),
                      (ca_file, proxy_variables, connect_timeout_s, idle_timeout_s, total_timeout_s,
                       retries, retry_delay_s, max_retry_after_s, reply_bytes, read_every_ms))
BOOST_DESCRIBE_STRUCT(RequestSettings, (),
                      (max_output_tokens, extra, fallback_model, send_reasoning, thinks_inline,
                       calls_in_text, constrain, headers, reasoning_effort, profiles))
BOOST_DESCRIBE_STRUCT(CacheSettings, (), (key, wait_s))
BOOST_DESCRIBE_STRUCT(AdmissionSettings, (),
                      (concurrency, requests_per_minute, tokens_per_minute, counts_cached_tokens,
                       burst_s, queued_calls))
BOOST_DESCRIBE_STRUCT(Prices, (), (input, output, cached, cache_write))
BOOST_DESCRIBE_STRUCT(Fallback, (), (provider, base_url, model, api_key, prices))
BOOST_DESCRIBE_STRUCT(ProviderOptions, (),
                      (provider, base_url, model, api_key, http, request, cache, admission, prices,
                       fallback))

// A runtime.
BOOST_DESCRIBE_STRUCT(MemoryOptions, (),
                      (curate, session_ttl_s, idle_s, retry_s, lock_wait_s, half_life_days,
                       recall_tokens, entries, layer_batch, profile_step, waiting_ttl_s))
BOOST_DESCRIBE_STRUCT(ClusterOptions, (),
                      (listen, certificate, key, ca_file, silence_s, lease_s, store_wait_s))
BOOST_DESCRIBE_STRUCT(TelemetryOptions, (),
                      (endpoint, headers, service, ca_file, every_s, timeout_s, closing_wait_s,
                       queued_spans))
BOOST_DESCRIBE_STRUCT(RuntimeOptions, (),
                      (limits, data_dir, threads, tool_threads, memory, trace_retention_days,
                       on_session_end, context, on_model_call, store, cluster, defer_approvals,
                       take_over, on_turn, detailed_events, telemetry))
BOOST_DESCRIBE_STRUCT(WorkerOptions, (), (join, lacks, executors, on_joined))
BOOST_DESCRIBE_STRUCT(WebSearchOptions, (), (provider, url, api_key, timeout_s))

// An application.
BOOST_DESCRIBE_STRUCT(ToolLimits, (), (concurrency, calls_per_minute, timeout_s))
BOOST_DESCRIBE_STRUCT(Tool, (),
                      (name, description, parameters, callers, read_only, is_search, idempotent,
                       ends_turn, limits, needs_approval, shown_fields, pinned, polled, forks,
                       plain_text, validate))
BOOST_DESCRIBE_STRUCT(McpServer, (),
                      (name, command, directory, env, url, headers, turn_headers, ca_file, tools,
                       prefix, trust_hints, protocol, start_timeout_s, call_timeout_s,
                       probe_timeout_s, restarts, restart_delay_s, message_bytes))
BOOST_DESCRIBE_STRUCT(MergeStep, (), (name, run, tasks, by_default))
BOOST_DESCRIBE_ENUM(Changes, never, per_user, per_turn)
BOOST_DESCRIBE_STRUCT(Section, (), (name, text, changes, modes, render, is_literal))
BOOST_DESCRIBE_STRUCT(Example, (), (user, assistant))
BOOST_DESCRIBE_STRUCT(InstructionFiles, (),
                      (system_folder, user_folder, working_folder, max_tokens))
BOOST_DESCRIBE_STRUCT(Passage, (), (number, source, version, valid_from, valid_until, text, score))
BOOST_DESCRIBE_STRUCT(Documents, (), (search, min_score, search_tokens, no_basis, version))
BOOST_DESCRIBE_STRUCT(Subject, (), (category, slug, keywords))
BOOST_DESCRIBE_STRUCT(MemoryPolicy, (),
                      (guidance, dimensions, subject_of, scope_of, forget_in_state))
BOOST_DESCRIBE_STRUCT(Application, (),
                      (prompt, merge_steps, fork_mode, brief, dispatch_description, demand_schema,
                       finish_hint, may_ask_user, state_name, memory, turn_context, check_result,
                       check_answer, fallback, sections, mode, examples, documents, data_version,
                       output_schema, result_schema, required, first_search, forms, tells_first,
                       hidden_members, may_dispatch, join, judges, hedge, escalate, validate_demand,
                       validate_result, validate_output, hooks_block))

// Requests.
BOOST_DESCRIBE_STRUCT(TurnRequest, (),
                      (text, session, user, id, credentials, pinned, key, fingerprint, earlier,
                       fork, files, traceparent))
BOOST_DESCRIBE_STRUCT(Decision, (), (call, approved, arguments, reason))
BOOST_DESCRIBE_STRUCT(Statement, (), (key, text, hard, keywords, scope))
BOOST_DESCRIBE_ENUM(JobOptions::Earlier, same, keep, restart)
BOOST_DESCRIBE_STRUCT(JobOptions, (),
                      (out, name, key, concurrency, max_cost, trial, earlier, retry_failed,
                       skip_bad_rows, stop_if_failing, reduce, credentials, attach, traceparent))

BOOST_DESCRIBE_ENUM(RerunOptions::Tools, read_only, all, none)
BOOST_DESCRIBE_STRUCT(RerunOptions, (), (tools, live, save, credentials))

// Results.
BOOST_DESCRIBE_STRUCT(PendingCall, (), (id, tool, arguments))
BOOST_DESCRIBE_STRUCT(TurnResult, (),
                      (answer, error, forks, usage, session, trace, resumed, limits, pending,
                       may_go_on))
BOOST_DESCRIBE_STRUCT(Replay, (), (turns, steps, unfinished_turns, divergence, older_turns))
BOOST_DESCRIBE_ENUM(Rerun::Change::Kind, prompt, tool_call, tool_result, reply, result)
BOOST_DESCRIBE_STRUCT(Rerun::Change, (), (kind, agent, what, recorded, today))
BOOST_DESCRIBE_STRUCT(Rerun, (), (turns, changes, recorded_calls, live_calls, unrun_tools, flaw))
BOOST_DESCRIBE_STRUCT(RowResult, (), (key, demand, finding, usage, trace, agent))
BOOST_DESCRIBE_STRUCT(JobReport, (),
                      (status, message, rows, found, not_found, failed, usage, rows_per_s,
                       seconds_left, expected_cost, answer))
BOOST_DESCRIBE_STRUCT(ToolContext, (),
                      (session, user, request, idempotency_key, demand, state, memory,
                       max_result_bytes, deadline, credentials, max_file_bytes))
BOOST_DESCRIBE_STRUCT(SessionEnd, (), (session, user, expired))
BOOST_DESCRIBE_STRUCT(CallReport, (),
                      (usage, error, queued_s, removed_tokens, passages_supplied, passages_cited))

namespace schema {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
concept Text = std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>;

template <class T>
concept Group = boost::describe::has_describe_members<T>::value;

template <class Enum>
std::vector<std::string> choices() {
  std::vector<std::string> names;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto choice) { names.emplace_back(choice.name); });
  return names;
}

}  // namespace schema
}  // namespace tine
