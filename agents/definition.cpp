#include "agents/definition.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "actors/machines/rulebook.hpp"
#include "llm/profile.hpp"
#include "net/url.hpp"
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

/// Gives what `work` throws the node's place.
void at(const Node& node, const std::function<void()>& work) {
  try {
    work();
  } catch (const Exception& cause) {
    node.fail(cause.what());
  }
}

template <class Field>
Reader into(Field& field) {
  return [&field](const Node& node) { node.store(field); };
}

template <class Number>
Reader into_amount(Number& field) {
  return [&field](const Node& node) {
    node.store(field);
    at(node, [&] { require_between(node.path(), field, 0, most); });
  };
}

const Node& required(const Node& map, const std::string& key) {
  const Node* entry = map.find(key);
  if (entry == nullptr)
    map.fail(fmt::format("{} needs the key {}", map.path().empty() ? "the file" : map.path(), key));
  return *entry;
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
    root.read({{"version", [](const Node&) {}},
               {"prompt", std::bind_front(&DefinitionReader::read_prompt, this)},
               {"model", std::bind_front(&DefinitionReader::read_model, this)},
               {"limits", std::bind_front(&DefinitionReader::read_limits, this)},
               {"fork", std::bind_front(&DefinitionReader::read_fork, this)},
               {"ask_user", into(out_.application.may_ask_user)},
               {"servers", std::bind_front(&DefinitionReader::read_servers, this)},
               {"tools", std::bind_front(&DefinitionReader::read_tools, this)}});
    if (version == nullptr) root.fail(fmt::format("the file needs version: {}", format_version));
    required(root, "prompt");
    return std::move(out_);
  }

 private:
  /// Also notes the value under its name as a setting.
  template <class Field>
  Reader setting(std::string name, Field& field, std::function<void()> check = {}) {
    return [this, name = std::move(name), &field, check = std::move(check)](const Node& node) {
      node.store(field);
      if (check) at(node, check);
      out_.settings.emplace_back(name, fmt::format("{}", field));
    };
  }

  void read_prompt(const Node& node) {
    std::string& prompt = out_.application.prompt;
    if (node.is_text()) {
      prompt = trim(node.text());
    } else {
      for (const Node& section : node.elements())
        prompt.append(prompt.empty() ? "" : "\n\n") += read_section(section);
    }
    if (prompt.empty()) node.fail("the prompt is empty");
  }

  std::string read_section(const Node& section) {
    std::string name;
    std::string text;
    section.read({{"name", into(name)}, {"text", into(text)}, {"file", [&](const Node& file) {
                                                                 text = read_text_file(file);
                                                               }}});
    require_plain_name(required(section, "name"), name);
    if (!section_names_.insert(name).second) section.fail("there is already a section " + name);
    if ((section.find("text") == nullptr) == (section.find("file") == nullptr))
      section.fail(fmt::format("the section {} needs either text or a file", name));
    if (trim(text).empty()) section.fail(fmt::format("the section {} is empty", name));
    return fmt::format("<{0}>\n{1}\n</{0}>", name, trim(text));
  }

  /// The same bytes whichever editor saved it, so that the prefix is the same too.
  std::string read_text_file(const Node& node) const {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const fs::path file = folder_ / node.text();
    std::string text;
    at(node, [&] { text = read_small_file(file); });
    if (!is_utf8(text)) node.fail(file.string() + " is not UTF-8; save it in that encoding");
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    return replace_all(text, "\r\n", "\n");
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
    node.read({{"provider", setting("provider", model.provider, [&] { llm::profile_for(model); })},
               {"name", setting("model", model.model)},
               {"base_url",
                setting("base_url", model.base_url, [&] { net::Url::parse(model.base_url); })},
               {"max_output_tokens",
                setting("request.max_output_tokens", cap,
                        [&] { require_between("max_output_tokens", cap, 0, most); })},
               {"prices", read_prices}});
    required(node, "provider");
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
    node.read({{"mode", read_mode},
               {"description", into(application.dispatch_description)},
               {"demand", std::bind_front(&DefinitionReader::read_demand, this)}});
  }

  void read_demand(const Node& node) {
    Json& schema = out_.application.demand_schema;
    node.store(schema);
    if (member(schema, "type") != "object")
      node.fail("fork.demand must be a JSON Schema with type: object");
    // It becomes part of another schema, whose root a reference would start from.
    if (dump_json(schema).find("\"$ref\":") != std::string::npos)
      node.fail("fork.demand may hold no $ref; repeat a part with a YAML alias");
    at(node, [&] {
      const Rulebook checked({.prefix = {.tools = {{std::string(dispatch_tool), "", schema}}}});
    });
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
  std::set<std::string> section_names_;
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
    at(node, [&] { require_seconds(node.path(), tool.limits.timeout_s); });
  };
  rule.read({{"callers", read_callers},
             {"approval", into(tool.needs_approval)},
             {"description", into(tool.description)},
             {"read_only", into(tool.read_only)},
             {"idempotent", into(tool.idempotent)},
             {"is_search", into(tool.is_search)},
             {"concurrency", into_amount(tool.limits.concurrency)},
             {"calls_per_minute", into_amount(tool.limits.calls_per_minute)},
             {"timeout_s", read_timeout}});
}

Definition Definition::read(const fs::path& file) {
  const Node root = Node::read_file(file);
  return DefinitionReader(file).read(root);
}

}  // namespace tine::agents
