#include "agents/definition.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "agents/prompt_reader.hpp"
#include "agents/schema_reader.hpp"
#include "llm/profile.hpp"
#include "net/proxy.hpp"
#include "net/url.hpp"
#include "prompts/budget.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/reflect.hpp"
#include "protocols/text.hpp"

namespace tine::agents {
namespace {

namespace fs = std::filesystem;
using Reader = Node::Readers::mapped_type;

constexpr std::string_view format_version = "1";
constexpr double most = std::numeric_limits<int>::max();

template <class Number>
Reader into_amount(Number& field) {
  return [&field](const Node& node) {
    node.store(field);
    node.at([&] { require_between(node.path(), field, 0, most); });
  };
}

void require_plain_name(const Node& node, const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    node.fail(
        fmt::format("the name \"{}\" may hold only letters, digits, _ and -", one_line(name)));
}

class DefinitionReader {
 public:
  explicit DefinitionReader(const fs::path& file) : folder_(fs::absolute(file).parent_path()) {}

  Definition read(const Node& root) {
    // First, because a later version's keys would only confuse.
    const Node* version = root.find("version");
    if (version != nullptr && version->text() != format_version)
      version->fail(fmt::format("this build reads agents of version {}", format_version));
    Application& application = out_.application;
    std::optional<Section> files;
    root.read({{"version", [](const Node&) {}},
               {"prompt", [&](const Node& node) { read_prompt(node, folder_, application); }},
               {"mode", setting("mode", application.mode)},
               {"examples", [&](const Node& node) { application.examples = read_examples(node); }},
               {"welcome", std::bind_front(&DefinitionReader::read_welcome, this)},
               {"agents_md", [&](const Node& node) { files = read_agents_md(node); }},
               {"documents",
                [&](const Node& node) { application.documents = read_documents(node, folder_); }},
               {"context", std::bind_front(&DefinitionReader::read_context, this)},
               {"lint", [&](const Node& node) { out_.lint = read_lint_rules(node); }},
               {"model", std::bind_front(&DefinitionReader::read_model, this)},
               {"limits", std::bind_front(&DefinitionReader::read_limits, this)},
               {"fork", std::bind_front(&DefinitionReader::read_fork, this)},
               {"output", [&](const Node& node) { read_schema(node, application.output_schema); }},
               {"require", std::bind_front(&DefinitionReader::read_required, this)},
               {"ask_user", into(out_.application.may_ask_user)},
               {"servers", std::bind_front(&DefinitionReader::read_servers, this)},
               {"tools", std::bind_front(&DefinitionReader::read_tools, this)}});
    if (version == nullptr) root.fail(fmt::format("the file needs version: {}", format_version));
    root.required("prompt");
    if (const auto& model = out_.model;
        out_.limits.turn_cost > 0 && model && !llm::profile_for(*model).tariff.is_known())
      root.required("limits").required("turn_cost").fail("limits.turn_cost needs model.prices");
    if (files) application.sections.push_back(std::move(*files));
    return std::move(out_);
  }

 private:
  /// Also notes the value under its name as a setting.
  template <class Field>
  Reader setting(std::string name, Field& field, std::function<void()> check = {}) {
    return [this, name = std::move(name), &field, check = std::move(check)](const Node& node) {
      node.store(field);
      if (check) node.at(check);
      out_.settings.emplace_back(name, fmt::format("{}", field));
    };
  }

  void read_welcome(const Node& node) {
    Welcome& welcome = out_.welcome;
    node.read({{"name", into(welcome.name)},
               {"purpose", into(welcome.purpose)},
               {"examples", into(welcome.examples)}});
  }

  void read_context(const Node& node) {
    ContextOptions& context = out_.context;
    const auto read_shares = [&](const Node& shares) {
      Node::Readers readers;
      for_each_field(context.shares, [&](std::string_view name, int& field) {
        readers.emplace(name, setting(fmt::format("context.shares.{}", name), field));
      });
      shares.read(readers);
    };
    const auto read_order = [&](const Node& order) {
      std::vector<std::string> names;
      order.store(names);
      const std::string text = fmt::to_string(fmt::join(names, ","));
      order.at([&] { context.evict_order = parse_evict_order(text); });
      out_.settings.emplace_back("context.evict_order", text);
    };
    node.read({{"window_tokens", setting("context.window_tokens", context.window_tokens)},
               {"evict_at_percent", setting("context.evict_at_percent", context.evict_at_percent)},
               {"keep_turns", setting("context.keep_turns", context.keep_turns)},
               {"shares", read_shares},
               {"evict_order", read_order}});
    node.at([&] { prompts::validate(context); });
  }

  void read_model(const Node& node) {
    ProviderOptions& model = out_.model.emplace();
    const auto price = [this](const std::string& name, double& field) {
      return std::pair<const std::string, Reader>(name, setting("prices." + name, field, [&field] {
                                                    require_between("a price", field, 0, most);
                                                  }));
    };
    const auto read_prices = [&](const Node& prices) {
      prices.read({price("input", model.prices.input), price("output", model.prices.output),
                   price("cached", model.prices.cached),
                   price("cache_write", model.prices.cache_write)});
    };
    int& cap = model.request.max_output_tokens;
    node.read(
        {{"provider", setting("provider", model.provider, [&] { llm::profile_for(model); })},
         {"name", setting("model", model.model)},
         {"base_url",
          setting("base_url", model.base_url, [&] { net::Url::parse(model.base_url); })},
         {"max_output_tokens",
          setting("request.max_output_tokens", cap,
                  [&] { require_between("max_output_tokens", cap, 0, most); })},
         {"reasoning_effort", setting("request.reasoning_effort", model.request.reasoning_effort)},
         {"prices", read_prices}});
    node.required("provider");
  }

  void read_limits(const Node& node) {
    Node::Readers readers;
    for_each_field(out_.limits, [&](std::string_view name, auto& field) {
      readers.emplace(
          name, setting(fmt::format("limits.{}", name), field, [this] { validate(out_.limits); }));
    });
    node.read(readers);
  }

  void read_fork(const Node& node) {
    Application& application = out_.application;
    const auto read_mode = [&](const Node& mode) {
      const bool is_fresh = mode.choice({"fresh", "inherit"}) == 0;
      application.fork_mode = is_fresh ? ForkMode::fresh : ForkMode::inherit;
      out_.settings.emplace_back("fork_mode", mode.text());
    };
    node.read(
        {{"mode", read_mode},
         {"description", into(application.dispatch_description)},
         {"demand", std::bind_front(&DefinitionReader::read_demand, this)},
         {"result", [&](const Node& schema) { read_schema(schema, application.result_schema); }},
         {"first_search", std::bind_front(&DefinitionReader::read_first_search, this)},
         {"dispatch", into(application.may_dispatch)},
         {"join", std::bind_front(&DefinitionReader::read_join, this)},
         {"hedge", into(application.hedge)},
         {"escalate", into(application.escalate)},
         {"model", [this](const Node& model) {
            std::ignore = executor_model(out_.executor_node.emplace(model), {});
          }}});
    if (application.escalate && !out_.executor_node)
      node.required("escalate").fail("fork.escalate needs fork.model");
  }

  void read_join(const Node& node) {
    Join& join = out_.application.join;
    const auto read_best = [&](const Node& best) {
      constexpr std::array kinds{Join::Best::vote, Join::Best::highest, Join::Best::lowest};
      join.best = kinds.at(best.choice({"vote", "highest", "lowest"}));
    };
    if (node.is_text() && node.choice({"all"}) == 0) return;
    node.read({{"first", into_amount(join.first)},
               {"deadline_s", into_amount(join.deadline_s)},
               {"stop_on_failure", into(join.stop_on_failure)},
               {"schema", [&](const Node& schema) { read_schema(schema, join.schema); }},
               {"good", into(join.good)},
               {"best", read_best},
               {"by", into(join.by)}});
  }

  void read_required(const Node& node) {
    constexpr std::array kinds{Required::nothing, Required::search, Required::fork};
    out_.application.required = kinds.at(node.choice({"nothing", "search", "fork"}));
  }

  void read_first_search(const Node& node) {
    FirstSearch& search = out_.application.first_search.emplace();
    node.read({{"tool", into(search.tool)}, {"arguments", into(search.arguments)}});
    node.required("tool");
  }

  void read_demand(const Node& node) {
    Json& schema = out_.application.demand_schema;
    read_schema(node, schema);
    if (member(schema, "type") != "object")
      node.fail("fork.demand must be a JSON Schema with type: object");
    // It becomes part of another schema, whose root a reference would start from.
    if (dump_json(schema).find("\"$ref\":") != std::string::npos)
      node.fail("fork.demand may hold no $ref; repeat a part with a YAML alias");
  }

  void read_servers(const Node& node) {
    out_.servers_node = node;
    for (const Node& entry : node.entries()) out_.servers.push_back(read_server(entry));
  }

  McpServer read_server(const Node& node) const {
    require_plain_name(node, node.key());
    McpServer server{.name = node.key(), .directory = folder_};
    const auto read_tool_names = [&](const Node& names) {
      names.store(server.tools);
      if (server.tools.empty()) names.fail("the list is empty; leave it out to take every tool");
    };
    node.read({{"command", into(server.command)},
               {"directory", [&](const Node& path) { server.directory /= path.text(); }},
               {"env", into(server.env)},
               {"url", into(server.url)},
               {"headers", into(server.headers)},
               {"turn_headers", into(server.turn_headers)},
               {"ca_file", [&](const Node& path) { server.ca_file = folder_ / path.text(); }},
               {"tools", read_tool_names},
               {"prefix", into(server.prefix)},
               {"trust_hints", into(server.trust_hints)},
               {"protocol", into(server.protocol)},
               {"start_timeout_s", into(server.start_timeout_s)},
               {"call_timeout_s", into(server.call_timeout_s)},
               {"probe_timeout_s", into(server.probe_timeout_s)},
               {"restarts", into(server.restarts)},
               {"restart_delay_s", into(server.restart_delay_s)},
               {"message_bytes", into(server.message_bytes)}});
    return server;
  }

  void read_tools(const Node& node) {
    out_.tools_node = node;
    for (Tool trial; const Node& rule : node.entries()) apply_rule(rule, trial);
  }

  fs::path folder_;
  Definition out_;
};

}  // namespace

void apply_rule(const Node& rule, Tool& tool) {
  const auto read_callers = [&](const Node& node) {
    constexpr std::array callers{Callers::everyone, Callers::main_agent, Callers::executors};
    tool.callers = callers.at(node.choice({"everyone", "main_agent", "executors"}));
  };
  const auto read_timeout = [&](const Node& node) {
    node.store(tool.limits.timeout_s);
    node.at([&] { require_seconds(node.path(), tool.limits.timeout_s); });
  };
  rule.read({{"callers", read_callers},
             {"approval", into(tool.needs_approval)},
             {"description", into(tool.description)},
             {"read_only", into(tool.read_only)},
             {"idempotent", into(tool.idempotent)},
             {"is_search", into(tool.is_search)},
             {"shown_fields", into(tool.shown_fields)},
             {"pinned", into(tool.pinned)},
             {"polled", into(tool.polled)},
             {"concurrency", into_amount(tool.limits.concurrency)},
             {"calls_per_minute", into_amount(tool.limits.calls_per_minute)},
             {"timeout_s", read_timeout}});
}

ProviderOptions executor_model(const Node& node, const ProviderOptions& main) {
  ProviderOptions model = main;
  // A model's name, URL and prices belong to one provider.
  if (const Node* provider = node.find("provider");
      provider != nullptr && provider->text() != main.provider)
    model = {.http = main.http, .request = RequestSettings{.profiles = main.request.profiles}};
  if (node.find("name") != nullptr) model.request.fallback_model.clear();
  const auto read_prices = [&](const Node& entry) {
    Prices& prices = model.prices = {};
    entry.read({{"input", into_amount(prices.input)},
                {"output", into_amount(prices.output)},
                {"cached", into_amount(prices.cached)},
                {"cache_write", into_amount(prices.cache_write)}});
  };
  const auto read_admission = [&](const Node& entry) {
    entry.read({{"concurrency", into_amount(model.admission.concurrency)},
                {"requests_per_minute", into_amount(model.admission.requests_per_minute)},
                {"tokens_per_minute", into_amount(model.admission.tokens_per_minute)}});
  };
  node.read({{"provider", into(model.provider)},
             {"name", into(model.model)},
             {"base_url", into(model.base_url)},
             {"max_output_tokens", into_amount(model.request.max_output_tokens)},
             {"reasoning_effort", into(model.request.reasoning_effort)},
             {"prices", read_prices},
             {"admission", read_admission}});
  // The main model's key goes to no other server.
  node.at([&] {
    const llm::Profile profile = llm::profile_for(model);
    const bool is_same_server =
        model.provider == main.provider && profile.base_url == llm::profile_for(main).base_url;
    net::Url::parse(profile.base_url);
    const std::string own(trim(net::environment_variable("TINE_EXECUTOR_API_KEY")));
    if (!own.empty() || !is_same_server) {
      model.api_key = own;
      model.key_source = nullptr;
    }
    if (!is_same_server) model.request.headers.clear();
    if (model.api_key.empty() && model.provider != main.provider)
      model.api_key = trim(net::environment_variable(profile.key_variable));
  });
  return model;
}

Definition Definition::read(const fs::path& file) {
  const Node root = Node::read_file(file);
  return DefinitionReader(file).read(root);
}

}  // namespace tine::agents
