#pragma once

#include "protocols/blueprint.hpp"

namespace tine::live {

/// What the runtime's own tools do. An application that is only looked at needs neither.
struct OwnTools {
  /// Returns the keys that it erased.
  std::function<std::vector<std::string>(const std::string& user, const std::string& what)> forget;
  std::function<Json(const Json& arguments, const ToolContext& context)> fetch;
};

/// The application as it runs: with its prompt rendered, and with the runtime's tools for memory,
/// documents and originals. Throws `bad_setting`.
Application assemble(Application application, const ContextOptions& context, OwnTools tools = {});

/// Changes with anything that changes what a model reads, but the conversation.
std::string context_version(const Application& assembled, const Blueprint& blueprint);

}  // namespace tine::live
