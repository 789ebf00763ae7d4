#pragma once

#include "apps/cli/command.hpp"
#include "prompts/lint.hpp"

namespace tine::cli {

struct PromptVersion {
  Application application;
  prompts::LintRules rules;
};

void add_prompt_option(Command& command, std::string& file);

/// `application` with the prompt in `file`: one of `blocks`, or an agent's. With no file, as it is.
PromptVersion with_prompt(Application application, const Invocation& invocation,
                          const std::string& file);

}  // namespace tine::cli
