#include "actors/machines/call_gate.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine {

std::variant<AdmittedCall, Error> CallGate::admit(ToolCall& call) const {
  if (trim(call.arguments).empty()) call.arguments = "{}";
  std::optional<Json> arguments = parse_json(call.arguments);
  if (arguments && arguments->is_string()) {
    arguments = parse_json(arguments->get<std::string>());
    if (arguments) call.arguments = dump_json(*arguments);
  }
  const bool is_object = arguments && arguments->is_object();
  const std::string broken = is_object ? "" : std::exchange(call.arguments, "{}");

  const ToolPolicy* tool = rulebook_.find_tool(call.name);
  if (tool == nullptr) {
    return Error{ErrorCode::unknown_tool,
                 fmt::format("There is no tool named {}. {}", one_line(call.name), what_next())};
  }
  if (!rulebook_.may_call(*tool, depth_)) {
    return Error{ErrorCode::refused, fmt::format("{} may not call {}. {}",
                                                 depth_ > 0 ? "An executor" : "The main agent",
                                                 tool->name, what_next())};
  }
  if (auto debt = tool->is_last_word() && tool->kind != ToolKind::asking ? owed() : std::nullopt)
    return *debt;
  if (is_early_miss(*tool))
    return Error{ErrorCode::rejected, "Search before you report that nothing was found."};
  const ErrorCode code =
      tool->kind == ToolKind::reporting ? ErrorCode::invalid_result : ErrorCode::bad_input;
  if (!is_object) {
    return Error{code, "The arguments are not a valid JSON object; call again. They were: " +
                           one_line(broken)};
  }
  if (const auto violation = rulebook_.conform(*tool, *arguments))
    return Error{code, *violation + " Correct it and call again."};
  return AdmittedCall{tool, Value(std::move(*arguments))};
}

std::optional<Error> CallGate::count(const ToolPolicy& tool) {
  const bool forks = tool.kind == ToolKind::dispatch;
  if (!is_used_up(tool)) {
    if (forks) ++rounds_;
    if (tool.is_search) ++searches_[tool.name];
    return std::nullopt;
  }
  return Error{
      ErrorCode::limit,
      forks ? "No further dispatch is allowed in this turn. Answer from the results you have."
            : fmt::format("You have used your {} calls of {}. Now {}.",
                          rulebook_.limits().executor_searches, tool.name,
                          rulebook_.policy().finish_hint)};
}

void CallGate::credit(const ToolPolicy& tool) {
  has_result_ = has_result_ || tool.kind != ToolKind::planning;
  credit_earlier(tool);
}

void CallGate::credit_earlier(const ToolPolicy& tool) {
  has_met_requirement_ = has_met_requirement_ || tool.kind == ToolKind::dispatch || is_owed(tool);
}

std::optional<Error> CallGate::owed() const {
  if (has_met_requirement_ || rulebook_.policy().required == Required::nothing) return std::nullopt;
  std::vector<std::string_view> ways;
  for (const ToolPolicy& tool : rulebook_.policy().tools) {
    if (is_owed(tool)) ways.push_back(tool.name);
  }
  if (ways.empty()) return std::nullopt;
  return Error{ErrorCode::rejected,
               fmt::format("A call of {} must come before the answer.", fmt::join(ways, " or "))};
}

ReplyShape CallGate::shape(bool must_conclude) const {
  ReplyShape shape{.form = rulebook_.form(depth_, has_result_)};
  const bool owes = owed().has_value();
  // No server can be asked for "text, or else that call".
  const auto ends_turn = [this](const ToolPolicy& tool) {
    return tool.kind == ToolKind::finishing && rulebook_.may_call(tool, depth_);
  };
  if (!owes && rulebook_.typed_tool(depth_) == nullptr &&
      (!must_conclude || std::ranges::any_of(rulebook_.policy().tools, ends_turn)))
    return shape;
  shape.tools.emplace();
  for (const ToolPolicy& tool : rulebook_.policy().tools) {
    bool is_due = !is_used_up(tool) && !is_early_miss(tool);
    if (must_conclude) is_due = tool.kind == ToolKind::reporting;
    if (owes)
      is_due = is_owed(tool) || tool.kind == ToolKind::planning || tool.kind == ToolKind::asking;
    if (is_due && rulebook_.may_call(tool, depth_)) shape.tools->push_back(tool.name);
  }
  return shape;
}

bool CallGate::is_used_up(const ToolPolicy& tool) const {
  if (tool.kind == ToolKind::dispatch) return rounds_ >= rulebook_.limits().fork_rounds;
  if (depth_ == 0 || !tool.is_search) return false;
  const auto used = searches_.find(tool.name);
  return (used == searches_.end() ? 0 : used->second) >= rulebook_.limits().executor_searches;
}

/// "Not found" and "could not search" are two answers.
bool CallGate::is_early_miss(const ToolPolicy& tool) const {
  const auto searches = [this](const ToolPolicy& other) {
    return other.is_search && rulebook_.may_call(other, depth_);
  };
  return tool.kind == ToolKind::reporting && tool.name == not_found_tool && !has_result_ &&
         std::ranges::any_of(rulebook_.policy().tools, searches);
}

bool CallGate::is_owed(const ToolPolicy& tool) const {
  if (!rulebook_.may_call(tool, depth_)) return false;
  if (tool.kind == ToolKind::dispatch) return depth_ == 0;
  return tool.is_search && rulebook_.policy().required == Required::search;
}

std::string CallGate::what_next() const {
  const std::vector<std::string_view> allowed = rulebook_.callable(depth_);
  const std::string& hint = rulebook_.policy().finish_hint;
  if (depth_ == 0) return fmt::format("Use one of: {}.", fmt::join(allowed, ", "));
  if (allowed.empty()) return fmt::format("Work on your demand, then {}.", hint);
  return fmt::format("Work on your demand with {}, then {}.", fmt::join(allowed, ", "), hint);
}

}  // namespace tine
