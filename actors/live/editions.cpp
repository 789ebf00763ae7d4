#include "actors/live/editions.hpp"

#include "protocols/digest.hpp"

namespace tine::live {

const Edition& Editions::of(Blueprint recorded) {
  recorded.model = today_.blueprint().model;
  recorded.policy.executor_model = today_.policy().executor_model;
  const std::uint64_t id = digest(trace::encode(recorded.prefix) + trace::encode(recorded.policy));
  const std::scoped_lock lock(mutex_);
  return editions_.try_emplace(id, std::move(recorded)).first->second;
}

const Edition& Editions::of_today() {
  std::call_once(made_today_, [this] { of_today_ = &of(today_.blueprint()); });
  return *of_today_;
}

std::optional<Error> outdated(const RunTool& call, int depth, const Rulebook& earlier,
                              const Rulebook& today) {
  const ToolPolicy* tool = today.find_tool(call.name);
  if (tool == nullptr || tool->kind != earlier.find_tool(call.name)->kind ||
      !today.may_call(*tool, depth))
    return Error{ErrorCode::unknown_tool, "Not run: this tool is no longer available."};
  if (tool->needs_approval && !earlier.find_tool(call.name)->needs_approval)
    return Error{ErrorCode::refused,
                 "Not run: this tool now needs approval. The user can ask again."};
  Json arguments = *call.arguments;
  if (const auto violation = today.conform(*tool, arguments))
    return Error{ErrorCode::bad_input, "Not run: this tool has changed. " + *violation};
  return std::nullopt;
}

}  // namespace tine::live
