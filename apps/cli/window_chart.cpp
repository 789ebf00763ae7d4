#include "apps/cli/window_chart.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "prompts/budget.hpp"
#include "prompts/layout.hpp"
#include "prompts/lint.hpp"
#include "protocols/json.hpp"
#include "protocols/tags.hpp"
#include "protocols/tokens.hpp"

namespace tine::cli {
namespace {

std::string tag_name(std::string_view line) {
  return std::string(line.substr(1, line.find('>') - 1));
}

std::string text_of(const Message& message) {
  std::string text = message.content;
  for (const ToolCall& call : message.calls) text.append(call.name) += call.arguments;
  return text + '\n';
}

/// Its length is the share, and what is beyond that is drawn too.
std::string bar(std::int64_t tokens, std::int64_t share, std::int64_t whole) {
  constexpr std::int64_t width = 100;
  const auto cells = [&](std::int64_t count) { return ((count * width) + whole - 1) / whole; };
  std::string drawn;
  for (std::int64_t cell = 0; cell < std::min(std::max(cells(tokens), cells(share)), width); ++cell)
    drawn += cell < cells(tokens) ? "█" : "·";
  return drawn + (share > 0 && tokens > share ? " over its share" : "");
}

}  // namespace

WindowChart::WindowChart(const Blueprint& blueprint, const History& history, std::string version)
    : version_(std::move(version)) {
  const ContextOptions options = blueprint.policy.context.value_or(ContextPolicy()).options;
  const prompts::Budget budget(options);
  const PartSizes sizes = prompts::sizes_of(history, prompts::sizes_of(blueprint.prefix));
  window_ = options.window_tokens;
  parts_ = {{"instructions", sizes.instructions, budget.share(&Shares::instructions)},
            {"tools", sizes.tools, budget.share(&Shares::tools)},
            {"memory", sizes.memory, budget.share(&Shares::memory)},
            {"history", sizes.history, budget.share(&Shares::history)},
            {"material", sizes.material, budget.share(&Shares::material)},
            {"slack", 0, budget.share(&Shares::slack)},
            {"output", 0, budget.share(&Shares::output)}};
  for (const Part& part : parts_) total_ += part.tokens;

  std::string tools;
  for (const auto& [name, description, parameters] : blueprint.prefix.tools)
    tools += fmt::format("{}: {} {}\n", name, description, dump_json(parameters));
  pieces_.push_back(
      {fmt::format("prefix: {} tools", blueprint.prefix.tools.size()), sizes.tools, tools});
  for (const auto& [name, text] : prompts::blocks_of(blueprint.prefix.system))
    pieces_.push_back({"prefix: " + name, guess_tokens(text), text});
  add_messages(history);
}

void WindowChart::add_messages(const History& history) {
  const prompts::Conversation conversation(history);
  for (const Message& message : conversation.opening)
    pieces_.push_back({tag_name(message.content), guess_tokens(message), text_of(message)});
  if (conversation.turns.empty()) return;
  if (const std::size_t count = conversation.turns.size() - 1; count > 0) {
    Piece& earlier = pieces_.emplace_back(fmt::format("earlier turns: {}", count));
    for (const auto& turn : std::span(conversation.turns).first(count)) {
      for (const Message& message : turn) {
        earlier.tokens += guess_tokens(message);
        earlier.text += text_of(message);
      }
    }
  }
  for (const Message& message : conversation.turns.back()) {
    std::string text = text_of(message);
    for (const tine::Part& part : message.parts) {
      if (part.kind != tine::Part::Kind::fact) continue;
      const std::string line = tagged(part.name, part.value.text()) + '\n';
      pieces_.push_back({"this turn: " + part.name, guess_tokens(line), line});
      text.erase(0, line.size());
    }
    std::string name = message.role == Role::user ? "the user's words" : "a reply";
    if (message.role == Role::tool) name = "the result of " + message.tool;
    pieces_.push_back({"this turn: " + name, guess_tokens(text), text});
  }
}

Json WindowChart::to_json(bool with_texts) const {
  Json json{{"window_tokens", window_}, {"tokens", total_}, {"version", version_}};
  for (const auto& [name, tokens, share] : parts_)
    json["parts"][name] = {{"tokens", tokens}, {"share", share}};
  for (const auto& [name, tokens, text] : pieces_) {
    json["order"].push_back({{"name", name}, {"tokens", tokens}});
    if (with_texts) json["order"].back()["text"] = text;
  }
  return json;
}

std::string WindowChart::draw(bool with_texts) const {
  std::string out = fmt::format("About {} tokens{}. {}\n\nPart           Tokens    Share\n", total_,
                                window_ > 0 ? fmt::format(" of {}", window_) : "", version_);
  for (const auto& [name, tokens, share] : parts_) {
    out += fmt::format("{:<12}  {:>7}  {:>7}  {}\n", name, tokens, share,
                       bar(tokens, share, window_ > 0 ? window_ : 2 * total_));
  }
  out += "\n Tokens  In order";
  for (const auto& [name, tokens, text] : pieces_)
    out += fmt::format("\n{:>7}  {}{}", tokens, name, with_texts ? "\n\n" + text : "");
  return out;
}

}  // namespace tine::cli
