#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocols/blueprint.hpp"

namespace valijson {
class Schema;
}

namespace tine {

/// A blueprint with its schemas compiled: what all machines of an application share.
class Rulebook {
 public:
  /// Throws `bad_setting` if a tool's parameters are no JSON Schema.
  explicit Rulebook(Blueprint blueprint);
  Rulebook(const Rulebook&) = delete;
  Rulebook& operator=(const Rulebook&) = delete;
  ~Rulebook();

  const Blueprint& blueprint() const { return blueprint_; }
  const Policy& policy() const { return blueprint_.policy; }
  const Limits& limits() const { return blueprint_.policy.limits; }

  bool has_documents() const { return policy().context && policy().context->has_documents; }
  /// Not if code has yet to check them.
  bool streams_answers() const { return !policy().has_answer_check && !has_documents(); }

  const PartSizes& prefix_sizes() const { return prefix_sizes_; }
  std::int64_t prefix_tokens() const { return prefix_sizes_.instructions + prefix_sizes_.tools; }

  const ToolPolicy* find_tool(std::string_view name) const;

  /// Says how the arguments break the schema of `tool`, which `find_tool` returned.
  std::optional<std::string> find_violation(const ToolPolicy& tool, const Json& arguments) const;

 private:
  Blueprint blueprint_;
  PartSizes prefix_sizes_;
  std::vector<std::unique_ptr<valijson::Schema>> schemas_;
};

}  // namespace tine
