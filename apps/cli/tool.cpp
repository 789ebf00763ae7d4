#include <algorithm>
#include <iostream>

#include <fmt/format.h>

#include "actors/machines/rulebook.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "protocols/tool_reply.hpp"
#include "shop/tools.hpp"

namespace tine::cli {
namespace {

const Tool& find_tool(const Application& application, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Tool& tool : application.tools) {
    if (!is_runnable(tool)) continue;
    if (tool.name == name) return tool;
    names.push_back(tool.name);
  }
  throw Exception(ErrorCode::bad_input,
                  fmt::format("the tool must be one of {}, not {}", fmt::join(names, ", "), name));
}

Json run_line(const Tool& tool, const Rulebook& rules, std::string_view line) {
  std::optional<Json> arguments = parse_json(line);
  if (!arguments) throw Exception(ErrorCode::bad_input, "the line is not JSON");
  tidy_arguments(*arguments);
  if (const auto violation = rules.find_violation(rules.policy().tools.front(), *arguments)) {
    throw Exception(ErrorCode::bad_input, *violation);
  }
  // No model reads the result, so it need not be short.
  return run_and_wait(tool, *arguments,
                      {.max_result_bytes = std::numeric_limits<std::size_t>::max()});
}

}  // namespace

int tool(const Invocation& invocation) {
  const bool is_web = invocation.text == shop::web_tool;
  if (is_web && invocation.settings.web.provider.empty()) {
    throw Exception(ErrorCode::bad_setting,
                    "web_search is off: set web.provider to searxng or tavily");
  }
  const Application application =
      is_web ? shop::application({.web = web_options(invocation.settings)}) : make_shop(invocation);
  const Tool& tool = find_tool(application, invocation.text);
  const Rulebook rules({.prefix = {.tools = {{tool.name, tool.description, tool.parameters}}},
                        .policy = {.tools = {{tool.name}}}});
  int status = exit_status::done;
  for (std::string line; std::getline(std::cin, line);) {
    if (trim(line).empty()) continue;
    Json result;
    try {
      result = run_line(tool, rules, line);
    } catch (...) {
      const Error error = to_error(std::current_exception(), ErrorCode::tool_failed);
      result = error_json(error);
      status =
          error.code == ErrorCode::bad_input ? exit_status::bad_usage : exit_status::run_failed;
    }
    print_line(dump_json(result));
  }
  return status;
}

}  // namespace tine::cli
