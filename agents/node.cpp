#include "agents/node.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "protocols/nearest.hpp"
#include "protocols/text.hpp"
#include "protocols/whole_file.hpp"
#include "text/yaml.hpp"
#include "tine/error.hpp"

namespace tine::agents {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
constexpr int max_depth = 32;
constexpr std::size_t max_nodes = 50'000;
constexpr std::size_t max_quoted_bytes = 60;

[[noreturn]] void refuse(const std::string& message) {
  throw Exception(ErrorCode::bad_setting, message);
}

template <class Number>
bool parse_number(std::string_view text, Number& number) {
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

}  // namespace

class NodeBuilder {
 public:
  explicit NodeBuilder(std::string file) : file_(std::move(file)) {}

  std::string place(int line) const { return fmt::format("{}:{}", file_, line); }

  Node build(const Yaml& yaml, std::string path, int depth) {
    Node node;
    node.place_ = place(yaml.line);
    node.path_ = std::move(path);
    node.kind_ = yaml.kind;
    node.text_ = yaml.text;
    node.is_quoted_ = yaml.is_quoted;
    if (depth > max_depth || ++nodes_ > max_nodes) node.fail(std::string(yaml_too_large));
    if (!is_utf8(node.text_)) node.fail("this is not UTF-8; save the file in that encoding");
    for (const Yaml& element : yaml.elements) {
      node.children_.push_back(
          build(element, fmt::format("{}[{}]", node.path_, node.children_.size()), depth + 1));
    }
    build_entries(yaml, node, depth + 1);
    return node;
  }

 private:
  void build_entries(const Yaml& yaml, Node& map, int depth) {
    std::vector<Node> merged;
    for (const Yaml::Entry& entry : yaml.entries) {
      const Node name = build(entry.key, "a key", depth);
      const std::string& key = name.text();
      const bool is_merge = key == "<<" && !name.is_quoted_;
      const std::string own_path = one_line(key, max_quoted_bytes);
      const std::string path = map.path_.empty() ? own_path : map.path_ + '.' + own_path;
      Node child = build(entry.value, is_merge ? map.path_ : path, depth);
      if (is_merge) {
        merged.insert(merged.end(), child.entries().begin(), child.entries().end());
        continue;
      }
      if (const Node* first = map.find(key))
        name.fail(fmt::format("{} is given twice; the first is at {}", path, first->place()));
      child.key_ = key;
      map.children_.push_back(std::move(child));
    }
    for (Node& child : merged) {
      if (map.find(child.key_) == nullptr) map.children_.push_back(std::move(child));
    }
  }

  std::string file_;
  std::size_t nodes_ = 0;
};

Node Node::read_file(const std::filesystem::path& file) {
  return parse(read_small_file(file, max_file_bytes), file.string());
}

void Node::at(const std::function<void()>& work) const {
  try {
    work();
  } catch (const Exception& cause) {
    fail(cause.what());
  }
}

const Node& Node::required(std::string_view key) const {
  const Node* entry = find(key);
  if (entry == nullptr)
    fail(fmt::format("{} needs the key {}", path_.empty() ? "the file" : path_, key));
  return *entry;
}

Node Node::parse(const std::string& yaml, const std::string& file_name) {
  NodeBuilder builder(file_name);
  try {
    const Yaml document = parse_yaml(yaml);
    if (const auto second = second_yaml_document(yaml))
      refuse(builder.place(*second) + ": a second YAML document; a file holds one");
    return builder.build(document, "", 0);
  } catch (const YamlError& cause) {
    if (cause.problem == yaml_too_large) refuse(builder.place(cause.line) + ": " + cause.problem);
    const bool has_tabs = yaml.find("\n\t") != std::string::npos;
    refuse(fmt::format("{}: this is not valid YAML: {}{}", builder.place(cause.line), cause.problem,
                       has_tabs ? "; indent with spaces, not tabs" : ""));
  }
}

void Node::fail(const std::string& problem) const {
  refuse(fmt::format("{}: {}", place_, problem));
}

void Node::must_be(std::string_view wanted) const {
  std::string found = kind_ == Kind::list ? "a list" : "a map";
  if (kind_ == Kind::nothing) found = "empty";
  if (kind_ == Kind::text) found = fmt::format("\"{}\"", one_line(text_, max_quoted_bytes));
  fail(fmt::format("{} must be {}, not {}", path_.empty() ? "the file" : path_, wanted, found));
}

void Node::read(const Readers& readers) const {
  for (const Node& entry : entries()) {
    if (readers.contains(entry.key_)) continue;
    std::vector<std::string> keys;
    for (const auto& reader : readers) keys.push_back(reader.first);
    entry.fail(
        fmt::format("there is no key {}; {}", entry.path_, suggest_nearest(entry.key_, keys)));
  }
  for (const Node& entry : entries()) readers.at(entry.key_)(entry);
}

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Node::key_);
  return found == children_.end() ? nullptr : &*found;
}

const std::vector<Node>& Node::entries() const {
  if (kind_ != Kind::map && kind_ != Kind::nothing) must_be("a map of keys and values");
  return children_;
}

const std::vector<Node>& Node::elements() const {
  if (kind_ != Kind::list && kind_ != Kind::nothing) must_be("a list, such as [a, b]");
  return children_;
}

const std::string& Node::text() const {
  if (kind_ != Kind::text) must_be("text");
  return text_;
}

std::size_t Node::choice(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, text_);
  if (found == choices.end()) must_be(fmt::format("one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

void Node::store(bool& field) const {
  const std::optional<bool> truth = yaml_truth(text_);
  if (!truth) must_be("true or false");
  field = *truth;
}

void Node::store(int& field) const {
  if (!parse_number(text_, field)) must_be("a whole number below 2^31");
}

void Node::store(double& field) const {
  if (!parse_number(text_, field)) must_be("a number");
}

void Node::store(std::vector<std::string>& field) const {
  for (const Node& element : elements()) field.push_back(element.text());
}

void Node::store(std::map<std::string, std::string>& field) const {
  for (const Node& entry : entries()) field[entry.key_] = entry.text();
}

void Node::store(Json& field) const {
  field = nullptr;
  if (kind_ == Kind::text) {
    field = yaml_scalar(text_, is_quoted_);
  } else if (kind_ == Kind::list) {
    field = Json::array();
    for (const Node& element : children_) element.store(field.emplace_back());
  } else if (kind_ == Kind::map) {
    field = Json::object();
    for (const Node& entry : children_) entry.store(field[entry.key_]);
  }
}

}  // namespace tine::agents
