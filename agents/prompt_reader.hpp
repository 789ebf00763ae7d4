#pragma once

// The parts of an agent's file that say what the model reads. Paths start from `folder`.

#include "agents/node.hpp"
#include "prompts/lint.hpp"
#include "tine/application.hpp"

namespace tine::agents {

/// One text, or a list of sections.
void read_prompt(const Node& node, const std::filesystem::path& folder, Application& application);
std::vector<Example> read_examples(const Node& node);
/// Those of this machine, this user and the working folder.
InstructionFiles usual_instruction_files();
/// Empty if it is turned off.
std::optional<Section> read_agents_md(const Node& node);
Documents read_documents(const Node& node, const std::filesystem::path& folder);
prompts::LintRules read_lint_rules(const Node& node);

/// A file of `blocks`, such as the shop's. Its lint rules are added to `rules`.
std::string read_prompt_file(const Node& root, prompts::LintRules& rules);

/// Their names, as a list or between commas. Throws `bad_setting`.
std::vector<Evictable> parse_evict_order(std::string_view text);

}  // namespace tine::agents
