#include "trace/difference.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "protocols/text.hpp"
#include "trace/encoder.hpp"
#include "trace/lines.hpp"
#include "trace/reader.hpp"

namespace tine::trace {
namespace {

struct Spellings final : Definitions {
  void define(std::uint64_t id, const Message& message) override {
    encode_in_full(by_id[id] = "", message);
  }
  void define(std::uint64_t id, const Value& value) override {
    by_id[id] = '[' + value.text() + ']';
  }

  void define(const History& history) override {
    std::string list;
    for (const Message* message : history.messages()) {
      encode_in_full(list += list.empty() ? "" : ",", *message);
    }
    by_id[history.digest()] = '[' + list + ']';
  }

  std::map<std::uint64_t, std::string> by_id;
};

struct LastBlueprint final : Visitor {
  void on_start(const std::string& /*session*/, const std::string& /*user*/) override {}
  void on_blueprint(const Blueprint& blueprint, int /*behaviour*/) override { last = blueprint; }
  void on_step(const RecordedStep& /*step*/) override {}
  void on_torn_line() override {}

  Blueprint last;
};

}  // namespace

Difference first_difference(std::string_view first, std::string_view second) {
  constexpr std::size_t bytes_before = 30;
  constexpr std::size_t bytes_shown = 100;
  const auto offset =
      static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  const std::size_t start = clip(first, offset - std::min(offset, bytes_before)).size();
  const auto excerpt = [&](std::string_view text) {
    return (start > 0 ? "…" : "") + one_line(text.substr(start), bytes_shown);
  };
  return {offset, excerpt(first), excerpt(second)};
}

std::string spelled_out(const Effect& effect) {
  Spellings spellings;
  std::string text;
  encode(text, std::span(&effect, 1), &spellings);
  for (const auto& [id, spelling] : spellings.by_id) {
    std::string quoted;
    append_id(quoted, id);
    text = replace_all(text, quoted, spelling);
  }
  return text.substr(1, text.size() - 2);
}

Blueprint last_blueprint(std::istream& trace) {
  LastBlueprint recorded;
  read(trace, recorded);
  return recorded.last;
}

std::optional<std::string> blueprint_change(Blueprint recorded, const Blueprint& today) {
  auto& [prefix, policy, model] = recorded;
  policy.limits = today.policy.limits;
  for (std::size_t at = 0; at < std::min(policy.tools.size(), today.policy.tools.size()); ++at)
    policy.tools[at].is_validated = today.policy.tools[at].is_validated;
  if (policy.context && today.policy.context)
    policy.context->options = today.policy.context->options;
  if (model.model != today.model.model || model.dialect != today.model.dialect) {
    return fmt::format("it began with the model {} ({}), not {} ({})", model.model, model.dialect,
                       today.model.model, today.model.dialect);
  }
  for (const auto& [what, before, now] :
       {std::tuple("other settings", encode(policy), encode(today.policy)),
        {"another prompt", encode(prefix), encode(today.prefix)},
        {"other request fields", encode(model), encode(today.model)}}) {
    if (before == now) continue;
    const Difference difference = first_difference(before, now);
    return fmt::format("it began with {}: {}, not {}", what, difference.first, difference.second);
  }
  return std::nullopt;
}

}  // namespace tine::trace
