#include "tine/agent_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "agents/definition.hpp"
#include "llm/profile.hpp"
#include "net/proxy.hpp"
#include "prompts/budget.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"
#include "tools/mcp/names.hpp"
#include "tools/mcp/setup.hpp"

namespace tine {
namespace agents {
namespace {

constexpr std::string_view every_tool = "*";

std::vector<Tool> tools_of(const Definition& definition, const Log& log) {
  try {
    return mcp_tools(definition.servers, log);
  } catch (const mcp::ServerException& cause) {
    const Node& server = *definition.servers_node.find(cause.server);
    const Node* option = server.find(cause.option);
    throw Exception(
        cause.error().code,
        fmt::format("{}: {}", (option != nullptr ? *option : server).place(), cause.what()));
  }
}

}  // namespace

Application Definition::connect(const Log& log) const {
  Application whole = application;
  whole.tools = tools_of(*this, log);
  std::vector<std::string> names;
  for (Tool& tool : whole.tools) {
    names.push_back(tool.name);
    if (const Node* rule = tools_node.find(every_tool)) apply_rule(*rule, tool);
  }
  // Else a misspelt name would leave its tool without the approval that was meant for it.
  for (const Node& rule : tools_node.entries()) {
    if (rule.key() == every_tool) continue;
    if (const auto name = mcp::name_among(rule.key(), names)) {
      apply_rule(rule, *std::ranges::find(whole.tools, *name, &Tool::name));
      continue;
    }
    rule.fail(fmt::format("there is no tool {}; {}", one_line(rule.key()),
                          suggest_nearest(rule.key(), names)));
  }
  return whole;
}

LoadedAgent load(const Definition& definition, const Log& log) {
  RuntimeOptions options{.limits = definition.limits, .log = log, .context = definition.context};
  if (std::optional<ProviderOptions> model = definition.model) {
    options.context =
        prompts::with_room_for_output(options.context, llm::profile_for(*model).output_cap);
    llm::take_keys_from_environment(*model);
    if (definition.executor_node)
      options.executor_provider = http_provider(executor_model(*definition.executor_node, *model));
    options.provider = http_provider(std::move(*model));
  }
  if (definition.executor_node && !definition.model) {
    definition.executor_node->required("provider");
    options.executor_provider =
        http_provider(executor_model(*definition.executor_node, {.provider = ""}));
  }
  return {definition.connect(log), std::move(options)};
}

}  // namespace agents

LoadedAgent load_agent(const std::filesystem::path& file, const Log& log) {
  return agents::load(agents::Definition::read(file), log);
}

}  // namespace tine
