#include "actors/machines/rulebook.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "prompts/budget.hpp"
#include "protocols/parts.hpp"
#include "protocols/text.hpp"

namespace tine {

Rulebook::Rulebook(Blueprint blueprint)
    : blueprint_(std::move(blueprint)),
      prefix_sizes_(prompts::sizes_of(blueprint_.prefix)),
      forking_note_(write_executor_note(1)),
      deepest_note_(write_executor_note(std::max(limits().depth, 1))) {
  for (const ToolSchema& tool : blueprint_.prefix.tools) {
    try {
      const ToolPolicy* own = find_tool(tool.name);
      schemas_.emplace_back(tool.parameters, own == nullptr || !own->is_validated);
    } catch (const std::exception& cause) {
      std::string what = fmt::format("the parameters of tool {} are", tool.name);
      if (tool.name == answer_tool) what = "the schema of the output is";
      if (tool.name == result_tool) what = "the schema of an executor's result is";
      throw Exception(ErrorCode::bad_setting,
                      fmt::format("{} no JSON Schema: {}", what, one_line(cause.what())));
    }
  }
  const auto& [plan, answer, search, result] = policy().forms;
  std::ranges::transform(
      std::array{plan, answer, search, result}, forms_.begin(),
      [](const std::string& form) { return form.empty() ? Value() : Value(form); });
}

const ToolPolicy* Rulebook::find_tool(std::string_view name) const {
  const auto found = std::ranges::find(policy().tools, name, &ToolPolicy::name);
  return found == policy().tools.end() ? nullptr : &*found;
}

const ToolPolicy* Rulebook::typed_tool(int depth) const {
  const ToolPolicy* tool = find_tool(depth == 0 ? answer_tool : result_tool);
  return tool != nullptr && tool->kind == ToolKind::reporting ? tool : nullptr;
}

bool Rulebook::may_call(const ToolPolicy& tool, int depth) const {
  if (tool.kind == ToolKind::dispatch) return depth < limits().depth;
  if (tool.forks && depth >= limits().depth) return false;
  return tool.callers != (depth == 0 ? Callers::executors : Callers::main_agent);
}

std::vector<std::string_view> Rulebook::callable(int depth) const {
  std::vector<std::string_view> names;
  for (const ToolPolicy& tool : policy().tools) {
    if (may_call(tool, depth)) names.push_back(tool.name);
  }
  return names;
}

bool Rulebook::has_side_effects(const ToolPolicy& tool) const {
  if (tool.kind == ToolKind::ordinary && !tool.read_only) return true;
  if (tool.kind != ToolKind::dispatch && !tool.forks) return false;
  return std::ranges::any_of(policy().tools, [this](const ToolPolicy& other) {
    return other.kind == ToolKind::ordinary && !other.read_only && may_call(other, 1);
  });
}

bool Rulebook::may_repeat_executors() const {
  return std::ranges::none_of(policy().tools, [this](const ToolPolicy& tool) {
    return tool.kind == ToolKind::ordinary && (!tool.read_only || tool.needs_approval) &&
           may_call(tool, 1);
  });
}

std::optional<std::string> Rulebook::conform(const ToolPolicy& tool, Json& arguments) const {
  return schemas_.at(&tool - policy().tools.data())
      .conform(arguments, tool.kind == ToolKind::reporting ? "result" : "arguments");
}

const Json& Rulebook::parameters(const ToolPolicy& tool) const {
  return blueprint_.prefix.tools.at(&tool - policy().tools.data()).parameters;
}

const Part& Rulebook::executor_note(int depth) const {
  return depth < limits().depth ? forking_note_ : deepest_note_;
}

const Value& Rulebook::form(int depth, bool has_result) const {
  return forms_.at((depth > 0 ? 2 : 0) + (has_result ? 1 : 0));
}

Part Rulebook::write_executor_note(int depth) const {
  std::vector<std::string_view> tools = callable(depth);
  if (tools.empty()) tools.emplace_back("none");
  return note_part(
      fmt::format("You are an executor: work on this demand alone. Your tools: {}. Then {}.",
                  fmt::join(tools, ", "), policy().finish_hint));
}

}  // namespace tine
