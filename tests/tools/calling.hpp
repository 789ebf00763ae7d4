#pragma once

#include <algorithm>

#include "protocols/errors.hpp"
#include "protocols/tool_reply.hpp"
#include "tests/support/checks.hpp"

namespace tine::test {

inline const Tool& named(const std::vector<Tool>& tools, const std::string& name) {
  const auto found = std::ranges::find(tools, name, &Tool::name);
  if (found == tools.end()) throw std::runtime_error("no tool " + name);
  return *found;
}

/// The result, or "code: message".
inline Json outcome(const Tool& tool, const Json& arguments, const ToolContext& context = {}) {
  Json result;
  const std::string error = thrown_by([&] { result = run_and_wait(tool, arguments, context); });
  return error.empty() ? result : Json(error);
}

inline std::string names_of(const std::vector<Tool>& tools) {
  std::string names;
  for (const Tool& tool : tools) names.append(names.empty() ? "" : " ") += tool.name;
  return names;
}

}  // namespace tine::test
