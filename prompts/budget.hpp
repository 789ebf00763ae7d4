#pragma once

#include "protocols/blueprint.hpp"

namespace tine::prompts {

/// Throws `bad_setting`.
void validate(const ContextOptions& options);

/// With the output's share raised to a model's cap, at the material's expense: servers refuse a
/// request whose input and cap together exceed the window.
ContextOptions with_room_for_output(ContextOptions options, std::int64_t cap);

/// The options' percentages as tokens.
class Budget {
 public:
  explicit Budget(const ContextOptions& options) : options_(options) {}

  bool has_window() const { return options_.window_tokens > 0; }
  std::int64_t share(int Shares::* part) const;

  /// No request is larger.
  std::int64_t ceiling() const;
  /// A turn that would start above this makes room first.
  std::int64_t trigger() const;

  /// The turns that stay can each search twice within the material's share.
  std::int64_t search_tokens() const;
  std::int64_t brief_tokens() const;

 private:
  const ContextOptions& options_;
};

std::int64_t tokens_of(const ToolSchema& tool);
PartSizes sizes_of(const Prefix& prefix);
/// `prefix`, with the history's parts added.
PartSizes sizes_of(const History& history, PartSizes prefix);

}  // namespace tine::prompts
