#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/machines/schema.hpp"
#include "protocols/blueprint.hpp"

namespace tine {

/// A blueprint with its schemas compiled: what all machines of an application share. An agent's
/// `depth` is 0 for the main agent.
class Rulebook {
 public:
  /// Throws `bad_setting` if a tool's parameters are no JSON Schema.
  explicit Rulebook(Blueprint blueprint);
  Rulebook(const Rulebook&) = delete;
  Rulebook& operator=(const Rulebook&) = delete;

  const Blueprint& blueprint() const { return blueprint_; }
  const Policy& policy() const { return blueprint_.policy; }
  const Limits& limits() const { return blueprint_.policy.limits; }

  bool has_documents() const { return policy().context && policy().context->has_documents; }

  bool has_approvals() const {
    return std::ranges::any_of(policy().tools, &ToolPolicy::needs_approval);
  }

  const PartSizes& prefix_sizes() const { return prefix_sizes_; }
  std::int64_t prefix_tokens() const { return prefix_sizes_.instructions + prefix_sizes_.tools; }

  const ToolPolicy* find_tool(std::string_view name) const;
  /// The tool that takes that agent's typed result; null if it is not typed.
  const ToolPolicy* typed_tool(int depth) const;

  bool may_call(const ToolPolicy& tool, int depth) const;
  std::vector<std::string_view> callable(int depth) const;
  /// Also through the executors that it starts.
  bool has_side_effects(const ToolPolicy& tool) const;
  /// Whether two may work on one demand without doing, or asking for, anything twice.
  bool may_repeat_executors() const;

  /// These take a tool that `find_tool` returned. See `Schema::conform`.
  std::optional<std::string> conform(const ToolPolicy& tool, Json& arguments) const;
  const Json& parameters(const ToolPolicy& tool) const;

  /// What an executor is, may call and must return.
  const Part& executor_note(int depth) const;
  /// The application's form for that agent's reply; null if it has none.
  const Value& form(int depth, bool has_result) const;

 private:
  Part write_executor_note(int depth) const;

  Blueprint blueprint_;
  PartSizes prefix_sizes_;
  std::vector<Schema> schemas_;
  Part forking_note_;
  Part deepest_note_;
  std::array<Value, 4> forms_;
};

}  // namespace tine
