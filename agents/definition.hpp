#pragma once

#include <optional>
#include <utility>

#include "agents/node.hpp"
#include "prompts/lint.hpp"
#include "tine/agent_file.hpp"
#include "tine/limits.hpp"
#include "tine/mcp.hpp"
#include "tine/presenter.hpp"
#include "tine/providers.hpp"

namespace tine::agents {

/// For an agent's file or a command that names no window.
inline constexpr int usual_window_tokens = 128'000;

/// What an agent's file says, checked as far as that is possible without its servers.
struct Definition {
  /// Throws `bad_setting`, naming the file and the line.
  static Definition read(const std::filesystem::path& file);

  /// The application with its tools. Starts the servers.
  Application connect(const Log& log) const;

  Application application;  ///< With no tools.
  Welcome welcome;
  Limits limits;
  ContextOptions context{.window_tokens = usual_window_tokens};
  prompts::LintRules lint;
  std::optional<ProviderOptions> model;  ///< With no key.
  std::optional<Node> executor_node;     ///< fork.model
  /// Those of the above that the file sets, as the command line's settings name and spell them.
  std::vector<std::pair<std::string, std::string>> settings;

  std::vector<McpServer> servers;
  Node servers_node;
  Node tools_node;
};

/// Connects to its servers and its models.
LoadedAgent load(const Definition& definition, const Log& log);

/// Sets what an entry under `tools` says.
void apply_rule(const Node& rule, Tool& tool);

/// What fork.model says, over the main model's options, and with its own key.
ProviderOptions executor_model(const Node& node, const ProviderOptions& main);

}  // namespace tine::agents
