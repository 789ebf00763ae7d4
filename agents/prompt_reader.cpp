#include "agents/prompt_reader.hpp"

#include <algorithm>

#include <boost/describe/enum_from_string.hpp>
#include <fmt/format.h>

#include "net/proxy.hpp"
#include "prompts/sections.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"
#include "protocols/whole_file.hpp"

namespace tine::agents {
namespace {

namespace fs = std::filesystem;

Section read_section(const Node& node, const fs::path& folder) {
  Section section;
  const auto read_file = [&](const Node& file) {
    file.at([&] { section.text = read_text_file(folder / file.text()); });
  };
  const auto read_changes = [&](const Node& changes) {
    section.changes = static_cast<Changes>(changes.choice({"never", "per_user", "per_turn"}));
  };
  node.read({{"name", into(section.name)},
             {"text", into(section.text)},
             {"file", read_file},
             {"changes", read_changes},
             {"modes", into(section.modes)},
             {"literal", into(section.is_literal)}});
  node.required("name").at([&] { prompts::check_section({.name = section.name}); });
  if ((node.find("text") == nullptr) == (node.find("file") == nullptr))
    node.fail(fmt::format("the section {} needs either text or a file", section.name));
  if (trim(section.text).empty()) node.fail(fmt::format("the section {} is empty", section.name));
  node.at([&] { prompts::check_section(section); });
  return section;
}

bool share_a_mode(const Section& a, const Section& b) {
  return a.modes.empty() || b.modes.empty() ||
         std::ranges::find_first_of(a.modes, b.modes) != a.modes.end();
}

fs::path user_folder() {
  if (const std::string set = net::environment_variable("XDG_CONFIG_HOME"); !set.empty())
    return fs::path(set) / "tine";
  const std::string home = net::environment_variable("HOME");
  return home.empty() ? fs::path() : fs::path(home) / ".config/tine";
}

}  // namespace

void read_prompt(const Node& node, const fs::path& folder, Application& application) {
  if (node.is_text()) {
    application.prompt = trim(node.text());
    node.at([&] { prompts::check_section({.name = "prompt", .text = application.prompt}); });
  } else {
    for (const Node& element : node.elements()) {
      Section section = read_section(element, folder);
      for (const Section& earlier : application.sections) {
        if (earlier.name == section.name && share_a_mode(earlier, section))
          element.fail("there is already a section " + section.name);
      }
      application.sections.push_back(std::move(section));
    }
  }
  if (application.prompt.empty() && application.sections.empty()) node.fail("the prompt is empty");
}

std::vector<Example> read_examples(const Node& node) {
  std::vector<Example> examples;
  for (const Node& element : node.elements()) {
    Example& example = examples.emplace_back();
    element.read({{"user", into(example.user)}, {"assistant", into(example.assistant)}});
    element.required("user");
    element.required("assistant");
  }
  return examples;
}

InstructionFiles usual_instruction_files() {
  return {"/etc/tine", user_folder(), "."};
}

std::optional<Section> read_agents_md(const Node& node) {
  InstructionFiles files = usual_instruction_files();
  bool is_on = true;
  node.is_text() ? node.store(is_on) : node.read({{"max_tokens", into(files.max_tokens)}});
  std::optional<Section> section;
  if (is_on) node.at([&] { section = agents_md(files); });
  return section;
}

Documents read_documents(const Node& node, const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const Node& path : node.required("paths").elements()) paths.push_back(folder / path.text());
  if (paths.empty()) node.fail("documents.paths is empty");
  Documents documents;
  node.required("paths").at([&] { documents = load_documents(paths); });
  node.read({{"paths", [](const Node&) {}},
             {"min_score", into(documents.min_score)},
             {"search_tokens", into(documents.search_tokens)},
             {"no_basis", into(documents.no_basis)}});
  node.at([&] { require_between("documents.min_score", documents.min_score, 0, 1); });
  return documents;
}

prompts::LintRules read_lint_rules(const Node& node) {
  prompts::LintRules rules;
  node.read({{"required", into(rules.required)},
             {"keep", into(rules.keep)},
             {"names", into(rules.names)}});
  return rules;
}

std::string read_prompt_file(const Node& root, prompts::LintRules& rules) {
  if (root.required("version").text() != "1")
    root.required("version").fail("this build reads prompts of version 1");
  Application application;
  for (const Node& block : root.required("blocks").entries()) {
    const Section& section = application.sections.emplace_back(block.key(), block.text());
    block.at([&] { prompts::check_section(section); });
  }
  prompts::render_static_sections(application);
  if (application.prompt.empty()) root.fail("the prompt is empty");
  if (const Node* lint = root.find("lint")) {
    const prompts::LintRules own = read_lint_rules(*lint);
    for (const auto list :
         {&prompts::LintRules::required, &prompts::LintRules::keep, &prompts::LintRules::names}) {
      for (const std::string& entry : own.*list) {
        if (std::ranges::count(rules.*list, entry) == 0) (rules.*list).push_back(entry);
      }
    }
  }
  return application.prompt;
}

std::vector<Evictable> parse_evict_order(std::string_view text) {
  constexpr std::string_view between = "[]\", ";
  std::vector<Evictable> order;
  for (std::size_t start = 0; (start = text.find_first_not_of(between)) != std::string::npos;) {
    text.remove_prefix(start);
    const std::string name(text.substr(0, text.find_first_of(between)));
    text.remove_prefix(name.size());
    if (boost::describe::enum_from_string(name.c_str(), order.emplace_back())) continue;
    throw Exception(ErrorCode::bad_setting,
                    "context.evict_order takes passages, finished_work, small_talk and "
                    "refetchable, not " +
                        one_line(name));
  }
  return order;
}

}  // namespace tine::agents
