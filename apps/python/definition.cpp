#include "apps/python/definition.hpp"

#include "agents/definition.hpp"
#include "apps/python/functions.hpp"
#include "apps/python/models.hpp"
#include "llm/profile.hpp"
#include "protocols/tool_reply.hpp"
#include "tools/mcp/names.hpp"

namespace tine::python {
namespace {

Json describe_call(const std::string& name, const Json& arguments, const ToolContext& context) {
  return {{"name", name}, {"arguments", arguments}, {"context", schema::write(context)}};
}

Approver python_approver(Mailbox& mailbox) {
  return [&mailbox](const std::string& tool, const Json& arguments, const ToolContext& context,
                    const std::function<void(bool)>& decide) {
    const ToolReply reply(
        [decide](const Json& yes) {
          if (!yes.is_null()) decide(yes == true);
        },
        [decide](const Error&) { decide(false); });
    mailbox.ask("approve", describe_call(tool, arguments, context), context.stop, reply,
                {.history = context.history});
  };
}

/// A model that Python gives sets aside both of the file's.
LoadedAgent file_agent(const std::string& file, bool has_own_model, bool has_own_executors,
                       const Log& log) {
  auto definition = agents::Definition::read(file);
  if (has_own_model) definition.model.reset();
  if (has_own_model || has_own_executors) definition.executor_node.reset();
  if (!definition.executor_node && !has_own_executors) definition.application.escalate = false;
  if (std::optional<ProviderOptions> model = definition.model) {
    llm::take_keys_from_environment(*model);
    llm::require_keys(*model, "set TINE_API_KEY or " + llm::profile_for(*model).key_variable);
  } else if (!has_own_model) {
    throw Exception(ErrorCode::bad_setting,
                    "the agent needs a model: give its file one, or pass model=");
  }
  return agents::load(definition, log);
}

template <class T>
void put_first(std::vector<T> earlier, std::vector<T>& list) {
  list.insert(list.begin(), std::move_iterator(earlier.begin()), std::move_iterator(earlier.end()));
}

class AgentReader {
 public:
  AgentReader(const Json& definition, Mailbox& mailbox, const std::stop_token& closing)
      : definition_(definition),
        mailbox_(mailbox),
        reader_{.functions = Functions{&mailbox, closing}} {}

  LoadedAgent read(const Model* model, const Model* executor_model) && {
    start();
    RuntimeOptions& options = agent_.options;
    for (const Json& settings : part("settings")) reader_.read(settings, options, "");
    if (part("approves") == true) options.approve = python_approver(mailbox_);
    if (part("has_model") == true) options.provider = provider(model, "model");
    if (part("has_executor_model") == true)
      options.executor_provider = provider(executor_model, "executor_model");
    read_application();
    read_tools();
    apply_rules();
    return std::move(agent_);
  }

 private:
  const Json& part(std::string_view name) const { return member(definition_, name); }

  std::shared_ptr<const Provider> provider(const Model* model, const std::string& kind) const {
    return model != nullptr ? model->provider : python_provider(mailbox_, kind);
  }

  void start() {
    const Log log = [&mailbox = mailbox_](LogLevel level, std::string_view line) {
      mailbox.post(level == LogLevel::info ? "info" : "warning", 0, line);
    };
    agent_.options.log = log;
    if (!part("shop").is_null()) agent_ = shop_agent(part("shop"), log);
    if (part("file").is_string()) {
      agent_ = file_agent(text_member(definition_, "file"), part("has_model") == true,
                          part("has_executor_model") == true, log);
    }
  }

  /// Its lists are added to those of the application that it starts from.
  void read_application() {
    Application& application = agent_.application;
    if (const Json& paths = part("document_paths"); !paths.is_null()) {
      application.documents =
          load_documents(reader_.as<std::vector<std::filesystem::path>>(paths, "documents"));
    }
    auto steps = std::exchange(application.merge_steps, {});
    auto sections = std::exchange(application.sections, {});
    auto examples = std::exchange(application.examples, {});
    reader_.read(part("application"), application, "");
    put_first(std::move(steps), application.merge_steps);
    put_first(std::move(sections), application.sections);
    put_first(std::move(examples), application.examples);
    if (part("agents_md").is_null()) return;
    InstructionFiles files = agents::usual_instruction_files();
    reader_.read(part("agents_md"), files, "agents_md");
    Section section = agents_md(files);
    std::erase_if(application.sections,
                  [&](const Section& earlier) { return earlier.name == section.name; });
    application.sections.push_back(std::move(section));
  }

  void read_tools() {
    std::vector<Tool>& tools = agent_.application.tools;
    std::vector<McpServer> servers;
    for (const auto& server : part("servers").items()) {
      reader_.read(server.value(), servers.emplace_back(), "servers." + server.key());
      servers.back().name = server.key();
    }
    if (!servers.empty())
      std::ranges::move(mcp_tools(servers, agent_.options.log), std::back_inserter(tools));
    for (Tool& tool : tools) tool.plain_text = true;
    for (const Json& tool : part("tools")) tools.push_back(python_tool(tool));
  }

  Tool python_tool(Json definition) const {
    const bool plans = member(definition, "plans") == true;
    definition.erase("plans");
    Tool tool = reader_.as<Tool>(definition, text_member(definition, "name"));
    if (plans) {
      tool.plan = [python = reader_.functions, name = tool.name](const Json& arguments, Json& state,
                                                                 const ToolContext& context) {
        Json reply = python.mailbox->ask_and_wait("tool", describe_call(name, arguments, context),
                                                  python.closing, context.stop,
                                                  {.history = context.history});
        state = std::move(reply.at("state"));
        context.notes = std::move(reply.at("notes"));
        return Json(std::move(reply.at("result")));
      };
    } else if (!tool.ends_turn) {
      tool.run_async = [&mailbox = mailbox_, name = tool.name](const Json& arguments,
                                                               const ToolContext& context,
                                                               const ToolReply& reply) {
        mailbox.ask(
            "tool", describe_call(name, arguments, context), context.stop, reply,
            {.fork = context.fork_async, .history = context.history, .notes = &context.notes});
      };
    }
    return tool;
  }

  /// As under `tools` in an agent's file.
  void apply_rules() {
    std::vector<Tool>& tools = agent_.application.tools;
    const Json& rules = part("tool_rules");
    std::vector<std::string> names;
    for (Tool& tool : tools) {
      names.push_back(tool.name);
      if (rules.contains("*") && is_runnable(tool)) reader_.read(rules["*"], tool, "tool_rules.*");
    }
    for (const auto& rule : rules.items()) {
      if (rule.key() == "*") continue;
      const auto name = mcp::name_among(rule.key(), names);
      if (!name) {
        throw Exception(ErrorCode::bad_setting,
                        fmt::format("tool_rules: there is no tool {}; {}", one_line(rule.key()),
                                    suggest_nearest(rule.key(), names)));
      }
      reader_.read(rule.value(), *std::ranges::find(tools, *name, &Tool::name),
                   "tool_rules." + *name);
    }
  }

  const Json& definition_;
  Mailbox& mailbox_;
  schema::Reader<Functions> reader_;
  LoadedAgent agent_;
};

}  // namespace

LoadedAgent read_agent(const Json& definition, const Model* model, const Model* executor_model,
                       Mailbox& mailbox, const std::stop_token& closing) {
  return AgentReader(definition, mailbox, closing).read(model, executor_model);
}

}  // namespace tine::python
