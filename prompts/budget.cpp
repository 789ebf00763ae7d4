#include "prompts/budget.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "prompts/layout.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/parts.hpp"
#include "protocols/reflect.hpp"
#include "protocols/tokens.hpp"

namespace tine::prompts {
namespace {

constexpr std::int64_t tokens_without_window = 2000;

}  // namespace

void validate(const ContextOptions& options) {
  if (options.window_tokens != 0)
    require_between("context.window_tokens", options.window_tokens, 1000, 100'000'000);
  require_between("context.evict_at_percent", options.evict_at_percent, 10, 100);
  require_between("context.keep_turns", options.keep_turns, 0, 1000);
  int sum = 0;
  for_each_field(options.shares, [&](std::string_view name, int percent) {
    require_between(fmt::format("context.shares.{}", name), percent, 0, 100);
    sum += percent;
  });
  if (sum != 100) {
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("context.shares must add up to 100, not {}", sum));
  }
}

ContextOptions with_room_for_output(ContextOptions options, std::int64_t cap) {
  constexpr int least_material = 10;
  if (options.window_tokens == 0) return options;
  Shares& shares = options.shares;
  const std::int64_t needed = ((100 * cap) + options.window_tokens - 1) / options.window_tokens;
  const auto moved = static_cast<int>(std::clamp<std::int64_t>(
      needed - shares.output, 0, std::max(shares.material - least_material, 0)));
  shares.output += moved;
  shares.material -= moved;
  return options;
}

std::int64_t Budget::share(int Shares::* part) const {
  return std::int64_t{options_.window_tokens} * options_.shares.*part / 100;
}

std::int64_t Budget::ceiling() const {
  return options_.window_tokens - share(&Shares::output) - share(&Shares::slack);
}

std::int64_t Budget::trigger() const {
  const std::int64_t room = options_.window_tokens - share(&Shares::output);
  return std::min(room * options_.evict_at_percent / 100, ceiling());
}

std::int64_t Budget::search_tokens() const {
  return has_window() ? share(&Shares::material) / (2L * (options_.keep_turns + 1))
                      : tokens_without_window;
}

std::int64_t Budget::brief_tokens() const {
  return has_window() ? share(&Shares::history) / 2 : tokens_without_window;
}

std::int64_t tokens_of(const ToolSchema& tool) {
  constexpr std::int64_t framing_tokens = 18;
  return framing_tokens + guess_tokens(tool.name) + guess_tokens(tool.description) +
         guess_tokens(dump_json(tool.parameters));
}

PartSizes sizes_of(const Prefix& prefix) {
  PartSizes sizes{.instructions = guess_tokens(prefix.system)};
  for (const ToolSchema& tool : prefix.tools) sizes.tools += tokens_of(tool);
  return sizes;
}

PartSizes sizes_of(const History& history, PartSizes prefix) {
  PartSizes sizes = prefix;
  for (const Message* message : history.messages()) {
    const std::int64_t tokens = guess_tokens(*message);
    if (message->role == Role::tool && message->tool != ask_tool) {
      sizes.material += tokens;
    } else if (is_opening(*message, memory_tag)) {
      sizes.memory += tokens;
    } else if (is_opening(*message, user_sections_tag)) {
      sizes.instructions += tokens;
    } else {
      std::int64_t passages = 0;
      for (const Part& part : message->parts)
        passages += is_fact(part, passage_tag) ? guess_tokens(part.value.text()) : 0;
      sizes.material += passages;
      sizes.history += tokens - passages;
    }
  }
  return sizes;
}

}  // namespace tine::prompts
