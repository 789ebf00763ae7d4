#pragma once

#include <string>
#include <vector>

#include "protocols/blueprint.hpp"

namespace tine::prompts {

struct LintRules {
  std::vector<std::string> required;  ///< Blocks.
  std::vector<std::string> keep;      ///< Phrases, however their lines are wrapped.
  std::vector<std::string> names;     ///< That the prompt may mention, though nothing defines them.
};

struct Problem {
  std::string rule;
  std::string message;
};

struct Block {
  std::string name;
  std::string text;
};

/// Of a system prompt. Text outside any tag is the block "prompt".
std::vector<Block> blocks_of(std::string_view prompt);

/// `sections` are those that change.
std::vector<Problem> lint(const Blueprint& blueprint, const std::vector<Section>& sections,
                          const LintRules& rules);

}  // namespace tine::prompts
