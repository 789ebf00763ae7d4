#include <algorithm>
#include <iostream>

#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "actors/machines/rulebook.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/names.hpp"
#include "protocols/text.hpp"
#include "protocols/tool_reply.hpp"
#include "shop/tools.hpp"

namespace tine::cli {
namespace {

struct ToolFlags {
  std::string name;
};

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
  if (const auto violation = rules.conform(rules.policy().tools.front(), *arguments)) {
    throw Exception(ErrorCode::bad_input, *violation);
  }
  // No model reads the result, so it need not be short.
  ToolContext context{.max_result_bytes = std::numeric_limits<std::size_t>::max()};
  if (tool.limits.timeout_s > 0)
    context.deadline = std::chrono::steady_clock::now() + to_duration(tool.limits.timeout_s);
  return run_and_wait(tool, *arguments, context);
}

int list_tools(const Application& application, bool as_json) {
  constexpr std::size_t max_description_bytes = 100;
  Json list = Json::array();
  for (const Tool& tool : application.tools) {
    if (!is_runnable(tool)) continue;
    const std::string callers = boost::describe::enum_to_string(tool.callers, "");
    list.push_back({{"name", tool.name},
                    {"description", tool.description},
                    {"parameters", tool.parameters},
                    {"callers", callers},
                    {"read_only", tool.read_only},
                    {"approval", tool.needs_approval}});
    if (as_json) continue;
    print_line(fmt::format("{} ({}{}{}): {}", tool.name, callers,
                           tool.read_only ? ", read-only" : "",
                           tool.needs_approval ? ", needs approval" : "",
                           one_line(tool.description, max_description_bytes)));
  }
  if (as_json) return print_json({{"tools", list}});
  if (list.empty()) print_line("No tools.");
  return exit_status::done;
}

int tool(const Invocation& invocation, const ToolFlags& flags) {
  const bool is_web = !invocation.app && flags.name == shop::web_tool;
  if (is_web && invocation.settings.web.provider.empty()) {
    throw Exception(ErrorCode::bad_setting,
                    "web_search is off: set web.provider to searxng or tavily");
  }
  const Application application = is_web || (!invocation.app && flags.name.empty())
                                      ? shop::application({.web = web_options(invocation.settings)})
                                      : make_application(invocation);
  if (flags.name.empty()) return list_tools(application, invocation.json);
  const Tool& tool = find_tool(application, flags.name);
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

}  // namespace

void add_tool_command(CLI::App& parent) {
  auto& command = add_command(parent, "tool", "Run a tool on each line of JSON arguments", tool);
  ToolFlags& flags = command.flags;
  command.add_option("NAME", flags.name,
                     "Such as item_search, or one of the --app; without it, the tools are listed");
  command.add_catalog_options();
  command.add_app_option();
}

}  // namespace tine::cli
