#include "apps/cli/prompt_version.hpp"

#include "agents/definition.hpp"
#include "agents/prompt_reader.hpp"
#include "apps/cli/shopping.hpp"
#include "prompts/sections.hpp"

namespace tine::cli {

void add_prompt_option(Command& command, std::string& file) {
  command
      .add_option("--prompt", file,
                  "In place of the agent's own: a file of blocks, or another agent's file")
      ->type_name("FILE");
}

PromptVersion with_prompt(Application application, const Invocation& invocation,
                          const std::string& file) {
  // The rules are the application's, so that an edit cannot drop a phrase together with its rule.
  prompts::LintRules rules =
      invocation.app ? invocation.app->lint
                     : agents::read_lint_rules(
                           agents::Node::parse(std::string(shopping_prompt_file()), "system.yaml")
                               .required("lint"));
  if (file.empty()) return {std::move(application), std::move(rules)};
  if (const auto root = agents::Node::read_file(file); root.find("blocks") != nullptr) {
    application.prompt = agents::read_prompt_file(root, rules);
    std::erase_if(application.sections, [](const Section& section) {
      return section.changes == Changes::never && section.name != prompts::agents_md_section;
    });
    application.mode.clear();
  } else {
    Application other = agents::Definition::read(file).application;
    application.prompt = std::move(other.prompt);
    application.sections = std::move(other.sections);
    application.examples = std::move(other.examples);
    if (!invocation.has_flag("mode")) application.mode = other.mode;
  }
  return {std::move(application), std::move(rules)};
}

}  // namespace tine::cli
