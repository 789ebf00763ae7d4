#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tine/context.hpp"
#include "tine/documents.hpp"
#include "tine/json.hpp"
#include "tine/memory.hpp"
#include "tine/message.hpp"
#include "tine/tool.hpp"
#include "tine/turn.hpp"

namespace tine {

/// An answer as the model gave it, before the application's check.
struct Draft {
  std::string text;  ///< The reply's text, or the `text` argument of a tool that ends the turn.
  std::string tool;  ///< That tool, if one was called.
  Value arguments;
};

/// The turn so far.
struct TurnView {
  std::string request;
  std::string user;
  History history;             ///< The whole session's.
  std::size_t turn_start = 0;  ///< Where this turn begins in `history`.
  Value shown_items;           ///< The cards that the session showed last.
  Value state;
  Value memory;
  std::vector<std::string> tasks;      ///< That a planning tool was given in this turn.
  std::vector<Fork> forks;             ///< Without those that lost their join.
  std::map<std::string, Value> steps;  ///< Each merge step's output, or {"error": …}.
  std::optional<Draft> draft;
};

/// Runs after the executors. Unless it returns null, the model sees its output under `name`.
struct MergeStep {
  std::string name;
  std::function<Json(const TurnView& turn)> run;
  bool blocking = true;  ///< As for a tool.
  /// If both this step and the turn name tasks, it runs only if they share one.
  std::vector<std::string> tasks;
  bool by_default = true;  ///< Whether it runs in a turn that names no task.
};

/// What an agent must have done before its answer is taken.
enum class Required {
  nothing,
  search,  ///< A call of a tool that `is_search`, or a fork. It also binds executors that can
           ///< search.
  fork,    ///< It binds the main agent only.
};

/// A call that the runtime makes for an executor, before its first model call.
struct FirstSearch {
  std::string tool;
  /// For each argument, the member of the demand that gives it. A demand that lacks one is skipped.
  std::map<std::string, std::string> arguments;
};

/// JSON Schemas that steer a small model, on a server that can hold a whole reply to one. They
/// refuse nothing. In a reply, a member that is named after a tool is a call of it, and "reply" is
/// plain text. They are text because the order of their properties counts.
struct ReplyForms {
  std::string plan;    ///< The main agent's, until it has a result.
  std::string answer;  ///< The main agent's after that.
  std::string search;  ///< An executor's, until it has a result.
  std::string result;  ///< An executor's after that.
};

/// What the runtime needs to know to run an agent. Only a prompt, or sections, are required.
///
/// The hooks from `turn_context` to `fallback` run on an event loop, so they must be quick and safe
/// to call from several threads. Their results are recorded, and a replay does not call them.
struct Application {
  std::string prompt;
  std::vector<Tool> tools;
  /// They run after each fork, at any depth. With none, the dispatch call's result is the findings.
  std::vector<MergeStep> merge_steps;

  ForkMode fork_mode = ForkMode::fresh;

  /// Adds facts to a demand before its executor reads it: the result is applied as a JSON merge
  /// patch. It may block, as a tool may. If it throws, the demand stays as it is.
  std::function<Json(const Json& demand)> brief;

  std::string dispatch_description =
      "Starts one executor for each demand, side by side, and returns their results.";
  Json demand_schema = {
      {"type", "object"}, {"properties", {{"task", {{"type", "string"}}}}}, {"required", {"task"}}};
  /// Ends what an executor is told with its demand, and each refusal that it gets.
  std::string finish_hint = "reply with your result, without a tool call";

  /// Gives the main agent the tool ask_user. A call ends the turn as `needs_input`, and the text of
  /// the session's next turn is its result.
  bool may_ask_user = false;

  /// Names the session's state in each user message and demand, once a planning tool has set it.
  std::string state_name = "session_state";
  /// Turns on long-term memory for named users, and adds the tool forget_preference.
  std::optional<MemoryPolicy> memory;

  /// Facts for this turn, by tag name. Each is put before the user's words as JSON in its tag.
  std::function<std::map<std::string, Json>(const TurnView& turn)> turn_context;
  /// Judges an executor by its history, which ends with its last reply. By default that reply's
  /// text is the result.
  std::function<Finding(const Json& demand, const History& history)> check_result;
  /// Makes `turn.draft` the answer, or throws to reject it. With a check, text is not streamed.
  std::function<Answer(const TurnView& turn)> check_answer;
  /// Answers from the data when the model fails, is rejected or has nothing found to sum up.
  std::function<std::optional<Answer>(const TurnView& turn)> fallback;

  std::vector<Section> sections;  ///< Those that never change follow `prompt`, in this order.
  std::string mode;
  std::vector<Example> examples;  ///< They end the system prompt.
  /// Each request is searched for in these, the agents get the tool search_documents, and the
  /// answer's citations are checked. Text is then not streamed.
  std::optional<Documents> documents;

  /// Names the data that the tools read, such as a catalogue. A worker with other data is refused.
  /// It is asked for each executor that goes to a worker, so it must be quick.
  std::function<std::string()> data_version;

  /// JSON Schemas for `Answer::output` and for an executor's `Finding::result`. A reply that misses
  /// its schema goes back with the reason, and in the end fails as `invalid_result`.
  Json output_schema;
  Json result_schema;
  Required required = Required::nothing;
  /// It does not count against `Limits::executor_searches`.
  std::optional<FirstSearch> first_search;
  ReplyForms forms;

  /// The model hears of a setback before code acts on it. An answer that `check_answer` rejects
  /// goes back once, with the reason. A fork that found nothing is the model's to sum up. A
  /// planning tool's result with a new value of "refused" holds back the other calls of its reply.
  bool tells_first = false;
  /// Members with these names, at any depth of a result or a card, are kept from the model. Hooks
  /// read them in `Part::whole`.
  std::vector<std::string> hidden_members;

  /// False leaves out the tool parallel_dispatch. The program and its tools can still fork.
  bool may_dispatch = true;
  Join join;
  std::map<std::string, Judge> judges;  ///< By the names that joins call them.
  /// An executor that lags far behind its siblings gets a twin, and the first result counts. It has
  /// no effect if executors have a tool that is not read-only, or that needs approval.
  bool hedge = false;
  /// A demand that fails on `RuntimeOptions::executor_provider` goes once to the main model, unless
  /// its executor has called a tool with side effects.
  bool escalate = false;

  /// For what a schema cannot say. Each is given a value that meets its schema, and may block. If
  /// it throws, the value goes back to the model with the reason, or a job's row is a bad one.
  /// The schema's `format`s are left to it.
  std::function<void(const Json& demand)> validate_demand;
  std::function<void(const Json& result)> validate_result;
  std::function<void(const Json& output)> validate_output;
  /// The hooks and planning tools run on tool threads, where they may block.
  bool hooks_block = false;
};

}  // namespace tine
