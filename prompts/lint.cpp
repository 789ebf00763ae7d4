#include "prompts/lint.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "prompts/budget.hpp"
#include "prompts/layout.hpp"
#include "prompts/sections.hpp"
#include "prompts/words.hpp"
#include "protocols/nearest.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"

namespace tine::prompts {
namespace {

using Names = Words;

bool is_name_byte(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_';
}

std::vector<std::string> split(std::string_view text, char mark) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(mark, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
  }
  return parts;
}

std::string unwrapped(std::string_view text) {
  std::vector<std::string> words = split(replace_all(text, "\n", " "), ' ');
  std::erase(words, "");
  return fmt::to_string(fmt::join(words, " "));
}

std::vector<std::string> sentences_of(std::string text) {
  for (const std::string_view end : {"\n\n", "\n- ", ":\n", ".\n", ". ", "! ", "? ", "。"})
    text = replace_all(text, end, "\f");
  return split(text, '\f');
}

void find_repeats(const std::vector<Block>& blocks, std::vector<Problem>& problems) {
  constexpr std::size_t fewest_words = 4;
  constexpr double alike = 0.75;
  std::vector<std::pair<std::string_view, Names>> seen;
  for (const auto& [name, text] : blocks) {
    for (const std::string& sentence : sentences_of(text)) {
      Names words = words_of(sentence);
      if (words.size() < fewest_words) continue;
      const auto earlier = std::ranges::find_if(
          seen, [&](const auto& other) { return overlap(words, other.second) >= alike; });
      if (earlier != seen.end()) {
        problems.push_back({"stated_twice", fmt::format("{} repeats {}: \"{}\"", name,
                                                        earlier->first, unwrapped(sentence))});
      }
      seen.emplace_back(name, std::move(words));
    }
  }
}

void add_schema_names(const Json& schema, Names& names) {
  if (schema.is_string()) names.insert(schema.get<std::string>());
  if (!schema.is_structured()) return;
  for (const auto& [key, value] : schema.items()) {
    names.insert(key);
    add_schema_names(value, names);
  }
}

Names known_names(const Blueprint& blueprint, const std::vector<Block>& blocks) {
  Names names{"not_found", "timed_out", "valid_from", "valid_until", blueprint.policy.state_name};
  for (const std::string_view tag :
       {demand_tag, shown_items_tag, memory_tag, brief_tag, passage_tag, user_sections_tag,
        turn_sections_tag, constraints_tag})
    names.emplace(tag);
  for (const ToolSchema& tool : blueprint.prefix.tools) {
    names.insert(tool.name);
    add_schema_names(tool.parameters, names);
  }
  for (const StepPolicy& step : blueprint.policy.merge_steps) names.insert(step.name);
  for (const Block& block : blocks) names.insert(block.name);
  return names;
}

/// What reads as the name of something: snake_case, <a_tag> or `a_word`.
Names references_in(std::string_view text) {
  Names references;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && is_name_byte(text[end]);) ++end;
    const std::string_view name = text.substr(start, end - start);
    const std::string around{start > 0 ? text[start - 1] : ' ',
                             end < text.size() ? text[end] : ' '};
    if (!name.empty() && std::islower(static_cast<unsigned char>(name[0])) != 0 &&
        (name.find('_') != std::string_view::npos || around == "<>" || around == "``" ||
         around == "{}"))
      references.emplace(name);
  }
  return references;
}

void find_dangling(const std::vector<Block>& blocks, const Names& known,
                   std::vector<Problem>& problems) {
  std::vector<std::string> choices;
  std::ranges::copy_if(known, std::back_inserter(choices), [](const std::string& name) {
    return std::ranges::all_of(name, is_name_byte);
  });
  for (const auto& [name, text] : blocks) {
    for (const std::string& reference : references_in(text)) {
      if (known.contains(reference)) continue;
      problems.push_back({"dangling", fmt::format("{} names {}, which nothing defines; {}", name,
                                                  reference, suggest_nearest(reference, choices))});
    }
  }
}

void find_excess(const Blueprint& blueprint, std::vector<Problem>& problems) {
  const Budget budget(blueprint.policy.context->options);
  const PartSizes sizes = sizes_of(blueprint.prefix);
  for (const auto& [part, tokens, share] :
       {std::tuple("instructions", sizes.instructions, budget.share(&Shares::instructions)),
        {"tools", sizes.tools, budget.share(&Shares::tools)}}) {
    if (!budget.has_window() || tokens <= share) continue;
    problems.push_back({"over_share", fmt::format("the {} take {} tokens, and their share is {}",
                                                  part, tokens, share)});
  }
}

}  // namespace

std::vector<Block> blocks_of(std::string_view prompt) {
  std::vector<Block> blocks;
  for (std::string closing; const std::string& line : split(prompt, '\n')) {
    if (!closing.empty() && line == closing) {
      closing.clear();
    } else if (closing.empty() && line.starts_with('<') && line.ends_with('>') &&
               prompt.find("\n</" + line.substr(1)) != std::string_view::npos) {
      closing = "</" + line.substr(1);
      blocks.push_back({line.substr(1, line.size() - 2), ""});
    } else if (!closing.empty() || !line.empty() ||
               (!blocks.empty() && blocks.back().name == "prompt")) {
      if (closing.empty() && (blocks.empty() || blocks.back().name != "prompt"))
        blocks.push_back({"prompt", ""});
      blocks.back().text.append(line) += '\n';
    }
  }
  return blocks;
}

std::vector<Problem> lint(const Blueprint& blueprint, const std::vector<Section>& sections,
                          const LintRules& rules) {
  std::vector<Block> blocks = blocks_of(blueprint.prefix.system);
  std::vector<Problem> problems;
  for (const auto& [name, text] : blocks) {
    if (name == agents_md_section && text.find(left_out_mark) != std::string::npos)
      problems.push_back(
          {"over_share", "an AGENTS.md file is cut short; raise agents_md.max_tokens"});
    if (const auto value = find_changing_value(text); value && name != agents_md_section)
      problems.push_back({"changing_value", fmt::format("{} holds \"{}\"", name, *value)});
  }
  for (const Section& section : sections) blocks.push_back({section.name, section.text});
  Names known = known_names(blueprint, blocks);
  known.insert(rules.names.begin(), rules.names.end());
  known.insert({"user", "date", "time"});
  for (const std::string& name : rules.required) {
    if (std::ranges::count(blocks, name, &Block::name) == 0)
      problems.push_back({"missing_block", "there is no block " + name});
  }
  // Examples repeat themselves and name their data, and AGENTS.md files are not this prompt's.
  std::erase_if(blocks, [](const Block& block) {
    return block.name == examples_section || block.name == agents_md_section;
  });
  for (const std::string& phrase : rules.keep) {
    const auto has_it = [wanted = unwrapped(phrase)](const Block& block) {
      return unwrapped(block.text).find(wanted) != std::string::npos;
    };
    if (std::ranges::none_of(blocks, has_it))
      problems.push_back({"lost_phrase", fmt::format("no block says \"{}\"", unwrapped(phrase))});
  }
  find_repeats(blocks, problems);
  find_dangling(blocks, known, problems);
  find_excess(blueprint, problems);
  return problems;
}

}  // namespace tine::prompts
