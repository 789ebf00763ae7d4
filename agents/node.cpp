#include "agents/node.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "prompts/text_file.hpp"
#include "protocols/json.hpp"
#include "protocols/nearest.hpp"
#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine::agents {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
// Aliases may multiply a short file, or refer to what holds them.
constexpr int max_depth = 32;
constexpr std::size_t max_nodes = 50'000;
constexpr std::size_t max_text_bytes = 8 * max_file_bytes;
constexpr std::size_t max_quoted_bytes = 60;

[[noreturn]] void refuse(const std::string& message) {
  throw Exception(ErrorCode::bad_setting, message);
}

template <class Number>
bool parse_number(std::string_view text, Number& number) {
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

/// Where it has its first key. `YAML::LoadAll` never ends on a file that begins with a comma.
std::optional<YAML::Mark> second_document(const std::string& bytes) {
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
  std::istringstream stream(bytes);
  YAML::Parser parser(stream);
  parser.HandleNextDocument(finder);
  return parser.HandleNextDocument(finder) ? finder.first : std::nullopt;
}

}  // namespace

class NodeBuilder {
 public:
  explicit NodeBuilder(std::string file) : file_(std::move(file)) {}

  std::string place(const YAML::Mark& mark) const {
    return fmt::format("{}:{}", file_, std::max(mark.line, 0) + 1);
  }

  Node build(const YAML::Node& yaml, const YAML::Mark& mark, std::string path, int depth) {
    Node node;
    node.place_ = place(mark);
    node.path_ = std::move(path);
    if (yaml.IsScalar()) bytes_ += yaml.Scalar().size();
    if (depth > max_depth || ++nodes_ > max_nodes || bytes_ > max_text_bytes)
      node.fail("the file nests too deeply, or its aliases repeat too much");
    if (yaml.IsScalar()) {
      node.kind_ = Node::Kind::text;
      node.text_ = yaml.Scalar();
      node.is_quoted_ = yaml.Tag() == "!";
      if (!is_utf8(node.text_)) node.fail("this is not UTF-8; save the file in that encoding");
    } else if (yaml.IsSequence()) {
      node.kind_ = Node::Kind::list;
      for (const YAML::Node& element : yaml) {
        node.children_.push_back(build(element, element.IsNull() ? mark : element.Mark(),
                                       fmt::format("{}[{}]", node.path_, node.children_.size()),
                                       depth + 1));
      }
    } else if (yaml.IsMap()) {
      node.kind_ = Node::Kind::map;
      build_entries(yaml, node, depth + 1);
    }
    return node;
  }

 private:
  void build_entries(const YAML::Node& yaml, Node& map, int depth) {
    std::vector<Node> merged;
    for (const auto& entry : yaml) {
      const Node name = build(entry.first, entry.first.Mark(), "a key", depth);
      const std::string& key = name.text();
      const bool is_merge = key == "<<" && !name.is_quoted_;
      const std::string own_path = one_line(key, max_quoted_bytes);
      const std::string path = map.path_.empty() ? own_path : map.path_ + '.' + own_path;
      Node child = build(entry.second, entry.first.Mark(), is_merge ? map.path_ : path, depth);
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
  std::size_t bytes_ = 0;
};

Node Node::read_file(const std::filesystem::path& file) {
  return parse(prompts::read_small_file(file, max_file_bytes), file.string());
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
    const YAML::Node document = YAML::Load(yaml);
    if (const auto second = second_document(yaml))
      refuse(builder.place(*second) + ": a second YAML document; a file holds one");
    return builder.build(document, document.Mark(), "", 0);
  } catch (const YAML::Exception& cause) {
    const bool has_tabs = yaml.find("\n\t") != std::string::npos;
    refuse(fmt::format("{}: this is not valid YAML: {}{}", builder.place(cause.mark),
                       one_line(cause.msg), has_tabs ? "; indent with spaces, not tabs" : ""));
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
  if (!YAML::convert<bool>::decode(YAML::Node(text_), field)) must_be("true or false");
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
    field = parse_json(text_).value_or(nullptr);
    if (is_quoted_ || (!field.is_number() && !field.is_boolean())) field = text_;
  } else if (kind_ == Kind::list) {
    field = Json::array();
    for (const Node& element : children_) element.store(field.emplace_back());
  } else if (kind_ == Kind::map) {
    field = Json::object();
    for (const Node& entry : children_) entry.store(field[entry.key_]);
  }
}

}  // namespace tine::agents
