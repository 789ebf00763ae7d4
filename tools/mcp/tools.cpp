#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "protocols/blueprint.hpp"
#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"
#include "tine/mcp.hpp"
#include "tools/mcp/mirrored_headers.hpp"
#include "tools/mcp/names.hpp"
#include "tools/mcp/schema.hpp"
#include "tools/mcp/server.hpp"

namespace tine {
namespace mcp {
namespace {

constexpr std::size_t max_description_bytes = std::size_t{16} * 1024;

/// Throws if this client cannot call it.
Tool make_tool(const std::shared_ptr<Server>& server, const Json& listed, bool has_namesake) {
  const McpServer& options = server->setup().options();
  const std::string name = text_member(listed, "name");
  if (name.empty()) throw Exception(ErrorCode::bad_reply, "it has no name");
  if (text_member(member(listed, "execution"), "taskSupport") == "required")
    throw Exception(ErrorCode::bad_reply, "it runs only as an MCP task");
  const auto hint = [&](std::string_view key) {
    return options.trust_hints && member(member(listed, "annotations"), key) == true;
  };
  const Json& schema = member(listed, "inputSchema");
  std::string description = text_member(listed, "description");
  if (description.empty()) description = text_member(listed, "title");
  // The model would know nothing of the name.
  if (std::ranges::any_of(name, [](unsigned char c) { return c >= 0x80; }))
    description = fmt::format("[{}] {}", name, description);
  Tool tool{.name = legal_name(options.prefix + name, has_namesake),
            .description = std::string(clip(trim(description), max_description_bytes)),
            .parameters = portable_schema(schema),
            .read_only = hint("readOnlyHint"),
            .idempotent = hint("idempotentHint"),
            .limits = {.timeout_s = options.call_timeout_s}};
  const MirroredHeaders headers =
      server->setup().is_process() ? MirroredHeaders() : MirroredHeaders(name, schema);
  tool.run_async = [server, name, headers, keys = KeyNames(tool.parameters),
                    repeatable = tool.read_only || tool.idempotent](
                       const Json& given, const ToolContext& context, ToolReply reply) {
    const Json arguments = keys.restore(given);
    server->call_tool({"tools/call",
                       {{"name", name}, {"arguments", arguments}},
                       headers.for_call(arguments),
                       repeatable},
                      context, std::move(reply));
  };
  return tool;
}

/// The tools of all servers, under the names that the model sees.
class Toolbox {
 public:
  void add(const std::shared_ptr<Server>& server, const Json& list) {
    const Setup& setup = server->setup();
    const std::vector<std::string>& wanted = setup.options().tools;
    require_all(setup, list);
    const std::string& prefix = setup.options().prefix;
    std::map<std::string, std::set<std::string>> namesakes;
    for (const Json& listed : list) {
      const std::string name = text_member(listed, "name");
      if (wanted.empty() || std::ranges::count(wanted, name) > 0)
        namesakes[legal_name(prefix + name)].insert(name);
    }
    for (const Json& listed : list) {
      const std::string name = text_member(listed, "name");
      if (!wanted.empty() && std::ranges::count(wanted, name) == 0) continue;
      Tool tool;
      try {
        const std::string legal = legal_name(prefix + name);
        tool = make_tool(server, listed, namesakes[legal].size() > 1 && legal != prefix + name);
      } catch (const Exception& cause) {
        const std::string problem = fmt::format("cannot use the tool {}: {}", name, cause.what());
        if (!wanted.empty()) refuse(setup, "tools", problem);
        setup.log(LogLevel::warning, problem);
        continue;
      }
      claim(setup, name, tool.name);
      tools_.push_back(std::move(tool));
    }
  }

  std::vector<Tool> take() {
    std::ranges::sort(tools_, {}, &Tool::name);
    return std::move(tools_);
  }

 private:
  [[noreturn]] static void refuse(const Setup& setup, const std::string& option,
                                  const std::string& problem) {
    throw ServerException(setup.error(ErrorCode::bad_setting, problem), setup.options().name,
                          option);
  }

  static void require_all(const Setup& setup, const Json& list) {
    std::vector<std::string> offered;
    for (const Json& listed : list) offered.push_back(text_member(listed, "name"));
    for (const std::string& name : setup.options().tools) {
      if (std::ranges::count(offered, name) > 0) continue;
      refuse(setup, "tools",
             fmt::format("has no tool {}; {}", name, suggest_nearest(name, offered)));
    }
  }

  void claim(const Setup& setup, const std::string& original, const std::string& name) {
    const auto [owner, is_new] =
        owners_.emplace(name, fmt::format("{} of {}", original, setup.options().name));
    if (is_new) return;
    refuse(setup, "prefix",
           fmt::format("its tool {} and {} would both be named {}; set a prefix, or choose tools",
                       original, owner->second, name));
  }

  std::vector<Tool> tools_;
  std::map<std::string, std::string> owners_{{std::string(dispatch_tool), "the runtime's own"},
                                             {std::string(ask_tool), "the runtime's own"}};
};

}  // namespace
}  // namespace mcp

std::vector<Tool> mcp_tools(const std::vector<McpServer>& servers, const Log& log) {
  // No process starts until the options of all have passed.
  std::vector<std::shared_ptr<mcp::Server>> running;
  running.reserve(servers.size());
  for (const McpServer& options : servers)
    running.push_back(std::make_shared<mcp::Server>(mcp::Setup(options, log)));
  std::vector<std::future<Json>> lists;
  lists.reserve(servers.size());
  for (const auto& server : running) lists.push_back(server->list_tools());
  mcp::Toolbox toolbox;
  for (std::size_t i = 0; i < running.size(); ++i) toolbox.add(running[i], lists[i].get());
  return toolbox.take();
}

}  // namespace tine
