#include "text/yaml.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "protocols/json.hpp"
#include "tine/text.hpp"

namespace tine {
namespace {

int line_of(const YAML::Mark& mark) {
  return std::max(mark.line, 0) + 1;
}

/// Aliases may multiply a short file, or refer to what holds them.
class YamlBuilder {
 public:
  explicit YamlBuilder(std::size_t file_bytes)
      : most_nodes_(file_bytes + added_nodes), most_bytes_(file_bytes + added_bytes) {}

  Yaml build(const YAML::Node& node, int line, int depth) {
    Yaml yaml{.line = line, .text = node.Scalar()};
    bytes_ += yaml.text.size();
    if (depth > max_json_depth || ++nodes_ > most_nodes_ || bytes_ > most_bytes_)
      throw YamlError(line, std::string(yaml_too_large));
    if (node.IsScalar()) {
      yaml.kind = Yaml::Kind::text;
      yaml.is_quoted = node.Tag() == "!";
    } else if (node.IsSequence()) {
      yaml.kind = Yaml::Kind::list;
      for (const YAML::Node& element : node) {
        yaml.elements.push_back(
            build(element, element.IsNull() ? line : line_of(element.Mark()), depth + 1));
      }
    } else if (node.IsMap()) {
      yaml.kind = Yaml::Kind::map;
      for (const auto& entry : node) {
        const int key_line = line_of(entry.first.Mark());
        Yaml::Entry& added = yaml.entries.emplace_back();
        added.key = build(entry.first, key_line, depth + 1);
        added.value = build(entry.second, key_line, depth + 1);
      }
    }
    return yaml;
  }

 private:
  static constexpr std::size_t added_nodes = 50'000;
  static constexpr std::size_t added_bytes = std::size_t{8} << 20;

  std::size_t most_nodes_;
  std::size_t most_bytes_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
};

Json json_of(const Yaml& yaml) {
  if (yaml.kind == Yaml::Kind::nothing) return nullptr;
  if (yaml.kind == Yaml::Kind::text) return yaml_scalar(yaml.text, yaml.is_quoted);
  Json json = yaml.kind == Yaml::Kind::map ? Json::object() : Json::array();
  for (const auto& [key, value] : yaml.entries) json[key.text] = json_of(value);
  for (const Yaml& element : yaml.elements) json.push_back(json_of(element));
  return json;
}

}  // namespace

YamlError::YamlError(int own_line, std::string own_problem)
    : Exception(ErrorCode::bad_setting, fmt::format("line {}: {}", own_line, own_problem)),
      line(own_line),
      problem(std::move(own_problem)) {}

const Yaml& Yaml::operator[](std::string_view key) const {
  static const Yaml nothing;
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return entry.key.text == key; });
  return found == entries.end() ? nothing : found->value;
}

Yaml parse_yaml(std::string_view yaml) try {
  const YAML::Node document = YAML::Load(std::string(yaml));
  return YamlBuilder(yaml.size()).build(document, line_of(document.Mark()), 0);
} catch (const YAML::Exception& cause) {
  throw YamlError(line_of(cause.mark), one_line(cause.msg));
}

Json yaml_to_json(std::string_view yaml) {
  return json_of(parse_yaml(yaml));
}

std::string yaml_to_prompt(std::string_view yaml) {
  const Yaml file = parse_yaml(yaml);
  if (file["blocks"].kind != Yaml::Kind::map)
    throw Exception(ErrorCode::bad_setting, "a prompt file needs a map of `blocks`");
  std::vector<std::string> blocks;
  for (const auto& [name, block] : file["blocks"].entries) {
    const std::string_view text = trim(block.text);
    if (text.empty())
      throw Exception(ErrorCode::bad_setting, "the prompt block " + name.text + " has no text");
    blocks.push_back(fmt::format("<{0}>\n{1}\n</{0}>", name.text, text));
  }
  return fmt::format("{}", fmt::join(blocks, "\n\n"));
}

/// `YAML::LoadAll` never ends on a file that begins with a comma.
std::optional<int> second_yaml_document(std::string_view yaml) try {
  struct Finder final : YAML::EventHandler {
    using Mark = const YAML::Mark&;
    using Text = const std::string&;
    using Style = YAML::EmitterStyle::value;

    void OnScalar(Mark mark, Text, YAML::anchor_t, Text) override { first = first.value_or(mark); }
    void OnDocumentStart(Mark) override { first.reset(); }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnSequenceStart(Mark, Text, YAML::anchor_t, Style) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Text, YAML::anchor_t, Style) override {}
    void OnMapEnd() override {}

    std::optional<YAML::Mark> first;
  } finder;
  std::istringstream stream{std::string(yaml)};
  YAML::Parser parser(stream);
  parser.HandleNextDocument(finder);
  if (!parser.HandleNextDocument(finder) || !finder.first) return std::nullopt;
  return line_of(*finder.first);
} catch (const YAML::Exception& cause) {
  throw YamlError(line_of(cause.mark), one_line(cause.msg));
}

Json yaml_scalar(const std::string& text, bool is_quoted) {
  Json json = is_quoted ? Json() : parse_json(text).value_or(nullptr);
  return json.is_number() || json.is_boolean() ? json : Json(text);
}

std::optional<bool> yaml_truth(const std::string& text) {
  bool truth = false;
  return YAML::convert<bool>::decode(YAML::Node(text), truth) ? std::optional(truth) : std::nullopt;
}

}  // namespace tine
