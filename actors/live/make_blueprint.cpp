#include "actors/live/make_blueprint.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "actors/live/application_calls.hpp"
#include "actors/live/tool_run.hpp"
#include "prompts/budget.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/provider.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "protocols/tool_reply.hpp"

namespace tine::embedded {
extern const std::string_view compaction_prompt;
}

namespace tine::live {
namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw Exception(ErrorCode::bad_setting, one_line(message));
}

/// Takes the names that providers accept for a tool, each once.
void claim_name(std::string_view kind, const std::string& name, std::set<std::string>& taken) {
  constexpr std::size_t longest = 64;
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  require(!name.empty() && name.size() <= longest && std::ranges::all_of(name, is_plain),
          fmt::format("the {} name \"{}\" must be 1 to 64 letters, digits, _ or -", kind, name));
  require(taken.insert(name).second, fmt::format("the {} name {} is already taken", kind, name));
}

ToolSchema dispatch_schema(const Application& application) {
  const Json demands{
      {"type", "array"},
      {"minItems", 1},
      {"items", moved_schema(application.demand_schema, "/properties/demands/items")}};
  return {std::string(dispatch_tool),
          application.dispatch_description,
          {{"type", "object"}, {"properties", {{"demands", demands}}}, {"required", {"demands"}}}};
}

ToolSchema ask_schema() {
  return {std::string(ask_tool), "Asks the user for a fact that you cannot go on without.",
          Json::parse(R"({"type": "object", "required": ["question"],
              "properties": {"question": {"type": "string", "minLength": 1}}})")};
}

ToolPolicy policy_of(const Tool& tool) {
  const std::array ways{bool{tool.run}, bool{tool.run_async}, bool{tool.plan}, tool.ends_turn};
  require(std::ranges::count(ways, true) == 1,
          fmt::format("the tool {} needs exactly one of `run`, `run_async`, `plan` and `ends_turn`",
                      tool.name));
  const bool runs = is_runnable(tool);
  require(
      runs || (!needs_supervision(tool) && !tool.needs_approval),
      fmt::format("the tool {} needs `run` or `run_async` to have limits or approval", tool.name));
  require(
      !tool.forks || (runs && (tool.read_only || tool.idempotent)),
      fmt::format(
          "the tool {} forks, and so runs again after a crash: it must be read_only or idempotent",
          tool.name));
  require(!tool.forks || tool.run_async || tool.blocking,
          fmt::format("the tool {} forks, so it must be blocking or have `run_async`", tool.name));
  const ToolKind kind = tool.plan ? ToolKind::planning : ToolKind::finishing;
  return {.name = tool.name,
          .kind = runs ? ToolKind::ordinary : kind,
          .callers = runs ? tool.callers : Callers::main_agent,
          .read_only = runs && tool.read_only,
          .is_search = tool.is_search,
          .polled = tool.polled,
          .needs_approval = tool.needs_approval,
          .forks = tool.forks};
}

/// A typed result is the arguments of a call, so that every provider can be held to its schema.
void add_reporting_tool(ToolSchema tool, Callers callers, Blueprint& blueprint) {
  require(tool.parameters.is_object(),
          fmt::format("the schema of {} must be a JSON object",
                      callers == Callers::executors ? "an executor's result" : "the output"));
  const bool wraps = member(tool.parameters, "type") != "object";
  if (wraps) {
    const Json inner = moved_schema(tool.parameters, fmt::format("/properties/{}", wrapped_member));
    tool.parameters = {{"type", "object"},
                       {"properties", {{wrapped_member, inner}}},
                       {"required", Json::array({wrapped_member})}};
  }
  require(std::ranges::count(blueprint.prefix.tools, tool.name, &ToolSchema::name) == 0,
          fmt::format("the tool name {} is taken by the typed result", tool.name));
  blueprint.policy.tools.push_back(
      {.name = tool.name, .kind = ToolKind::reporting, .callers = callers, .wraps = wraps});
  blueprint.prefix.tools.push_back(std::move(tool));
}

void add_typed_results(const Application& application, Blueprint& blueprint) {
  if (!application.output_schema.is_null()) {
    require(std::ranges::none_of(application.tools, &Tool::ends_turn),
            "an application with an output schema can have no tool that ends the turn");
    add_reporting_tool({std::string(answer_tool), "The main agent's way to give its final answer.",
                        application.output_schema},
                       Callers::main_agent, blueprint);
  }
  if (application.result_schema.is_null()) return;
  add_reporting_tool({std::string(result_tool), "An executor's way to return its result.",
                      application.result_schema},
                     Callers::executors, blueprint);
  add_reporting_tool(
      {std::string(not_found_tool), "An executor's way to say that it looked and found nothing.",
       Json::parse(R"({"type": "object", "properties": {"note": {"type": "string"}}})")},
      Callers::executors, blueprint);
  if (application.finish_hint != Application().finish_hint) return;
  blueprint.policy.finish_hint =
      fmt::format("call {} with your result, or else {}", result_tool, not_found_tool);
}

void add_guidance(const Application& application, Blueprint& blueprint) {
  if (application.required == Required::fork) {
    require(application.may_dispatch, "a fork is required, and the agent has no dispatch tool");
    blueprint.prefix.system +=
        fmt::format("\n\nThe main agent calls {} before it answers.", dispatch_tool);
  } else if (application.required == Required::search) {
    require(std::ranges::any_of(application.tools, &Tool::is_search),
            "a search is required, and no tool is a search");
    blueprint.prefix.system += "\n\nSearch before you answer.";
  }
  if (const auto& search = application.first_search) {
    const Tool* tool = find_tool(application, search->tool);
    require(tool != nullptr && is_runnable(*tool) && tool->read_only &&
                tool->callers != Callers::main_agent,
            fmt::format(
                "the first search needs a read-only tool that executors may call, and {} is none",
                search->tool));
  }
  const auto& [plan, answer, search, result] = application.forms;
  for (const std::string& form : {plan, answer, search, result})
    require(form.empty() || parse_json(form).value_or(nullptr).is_object(),
            "a reply's form is no JSON object");
}

ContextPolicy context_policy(const Application& application, const ContextOptions& options,
                             const Prefix& prefix) {
  const prompts::Budget budget(options);
  const PartSizes sizes = prompts::sizes_of(prefix);
  require(!budget.has_window() || sizes.instructions + sizes.tools < budget.trigger(),
          fmt::format("the prompt and the tools take about {} tokens, which leaves no room in "
                      "context.window_tokens",
                      sizes.instructions + sizes.tools));
  ContextPolicy policy{options, std::string(embedded::compaction_prompt)};
  for (const Tool& tool : application.tools) {
    if (tool.pinned) policy.pinned_tools.push_back(tool.name);
  }
  policy.has_documents = application.documents.has_value();
  if (application.documents) policy.no_basis = to_utf8(application.documents->no_basis);
  return policy;
}

}  // namespace

Blueprint make_blueprint(const Application& application, const Limits& limits, ModelIdentity model,
                         const ContextOptions& context) {
  validate(limits);
  require(!trim(application.prompt).empty(), "the application has no prompt");
  require(is_utf8(application.prompt) && is_utf8(application.finish_hint),
          "the application's prompt is not valid UTF-8");

  Prefix prefix{application.prompt};
  Policy policy{.limits = limits,

                .finish_hint = application.finish_hint,
                .state_name = application.state_name,
                .has_turn_context = application.turn_context || !application.sections.empty() ||
                                    application.documents,
                .has_result_check = static_cast<bool>(application.check_result),
                .has_answer_check = static_cast<bool>(application.check_answer),
                .has_fallback = static_cast<bool>(application.fallback),
                .has_brief = static_cast<bool>(application.brief),
                .fork_mode = application.fork_mode,
                .required = application.required,
                .first_search = application.first_search,
                .forms = application.forms,
                .tells_first = application.tells_first,
                .hidden_members = application.hidden_members,
                .join = application.join,
                .hedge = application.hedge,
                .escalate = application.escalate};
  if (application.may_dispatch) {
    prefix.tools.push_back(dispatch_schema(application));
    policy.tools.push_back({std::string(dispatch_tool), ToolKind::dispatch});
  }
  for (std::set<std::string> taken; const auto& [name, judge] : application.judges) {
    claim_name("judge", name, taken);
    require(static_cast<bool>(judge), fmt::format("the judge {} has no function", name));
    policy.judges.push_back(name);
  }

  std::set<std::string> tag_names{std::string(demand_tag), std::string(shown_items_tag), "memory"};
  claim_name("state", application.state_name, tag_names);
  std::set<std::string> tool_names{std::string(dispatch_tool), std::string(ask_tool)};
  for (const Tool& tool : application.tools) {
    claim_name("tool", tool.name, tool_names);
    prefix.tools.push_back({tool.name, to_utf8(tool.description), tool.parameters});
    policy.tools.push_back(policy_of(tool));
  }
  if (application.may_ask_user) {
    prefix.tools.push_back(ask_schema());
    policy.tools.push_back({std::string(ask_tool), ToolKind::asking, Callers::main_agent});
  }
  std::set<std::string> step_names{"forks"};  // Their outputs stand beside this key.
  for (const MergeStep& step : application.merge_steps) {
    claim_name("merge step", step.name, step_names);
    require(static_cast<bool>(step.run), fmt::format("the merge step {} needs `run`", step.name));
    policy.merge_steps.push_back({step.name, step.tasks, step.by_default});
  }
  Blueprint blueprint{std::move(prefix), std::move(policy), std::move(model)};
  add_typed_results(application, blueprint);
  for (ToolPolicy& tool : blueprint.policy.tools)
    tool.is_validated = validator_of(application, tool.name) != nullptr;
  add_guidance(application, blueprint);
  blueprint.policy.context = context_policy(application, context, blueprint.prefix);
  return blueprint;
}

Blueprint make_blueprint(const Application& application, const RuntimeOptions& options) {
  require(!application.escalate || options.executor_provider,
          "failures can escalate to the main model only if executors have a model of their own");
  Blueprint blueprint =
      make_blueprint(application, options.limits, options.provider->identity(), options.context);
  if (options.executor_provider)
    blueprint.policy.executor_model = options.executor_provider->identity();
  return blueprint;
}

}  // namespace tine::live
