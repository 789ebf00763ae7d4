#include <ranges>

#include <fmt/format.h>

#include "prompts/sections.hpp"
#include "protocols/limits.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"
#include "protocols/whole_file.hpp"

namespace tine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view preface = "Where these files disagree, the later one wins.";

/// The label names no absolute path, so that each checkout gives the same prefix.
struct Layer {
  std::string label;
  fs::path folder;
};

std::vector<Layer> layers_of(const InstructionFiles& files) {
  std::vector<Layer> layers{{"system", files.system_folder}, {"user", files.user_folder}};
  if (files.working_folder.empty()) return layers;
  std::error_code ignored;
  const fs::path nearest = fs::weakly_canonical(fs::absolute(files.working_folder) / "", ignored);
  fs::path root = nearest;
  while (root.has_relative_path() && !fs::exists(root / ".git", ignored)) root = root.parent_path();
  if (!fs::exists(root / ".git", ignored)) root = nearest;
  layers.push_back({"project", root});
  for (const fs::path& name : nearest.lexically_relative(root)) {
    if (name.empty() || name == ".") continue;
    const Layer& parent = layers.back();
    layers.push_back({parent.label + '/' + one_line(name.string()), parent.folder / name});
  }
  return layers;
}

/// Whole lines or sentences, since half a rule may say the opposite.
std::string within(std::string text, std::int64_t tokens) {
  if (guess_tokens(text) <= tokens) return text;
  const std::string_view start =
      clip_to_tokens(text, tokens - guess_tokens(prompts::left_out_mark));
  for (const std::string_view end : {"\n", ". ", "。"}) {
    if (const std::size_t at = start.rfind(end); at != std::string_view::npos)
      return text.substr(0, at + end.size()).append(prompts::left_out_mark);
  }
  return std::string(prompts::left_out_mark);
}

}  // namespace

Section agents_md(const InstructionFiles& files) {
  require_between("max_tokens of AGENTS.md", files.max_tokens, 50, 1'000'000);
  std::string all;
  std::int64_t left = files.max_tokens - guess_tokens(preface);
  for (const std::vector<Layer> layers = layers_of(files);
       const auto& [label, folder] : std::views::reverse(layers)) {
    const fs::path file = folder / "AGENTS.md";
    if (std::error_code ignored; folder.empty() || !fs::is_regular_file(file, ignored)) continue;
    const std::string heading = escape_tags_in_text(fmt::format("\n\nAGENTS.md ({}):\n", label));
    const std::string text =
        within(escape_tags_in_text(trim(read_text_file(file))), left - guess_tokens(heading));
    if (text.empty()) continue;
    left -= guess_tokens(heading) + guess_tokens(text);
    all.insert(0, heading + text);
  }
  return {.name = std::string(prompts::agents_md_section),
          .text = all.empty() ? "" : std::string(preface) + all,
          .is_literal = true};
}

}  // namespace tine
