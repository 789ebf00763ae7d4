#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tine/json.hpp"
#include "tine/yaml.hpp"

namespace tine::agents {

/// A part of a YAML file that knows where it stands, read strictly: a key is given once, and `<<`
/// merges. Whatever is wrong with it is thrown as `bad_setting`, after "file:line: ".
class Node {
 public:
  /// By key.
  using Readers = std::map<std::string, std::function<void(const Node&)>>;

  static Node read_file(const std::filesystem::path& file);
  static Node parse(const std::string& yaml, const std::string& file_name);

  const std::string& key() const { return key_; }
  const std::string& path() const { return path_; }    ///< Such as servers.notes.url.
  const std::string& place() const { return place_; }  ///< file:line
  bool is_text() const { return kind_ == Kind::text; }

  [[noreturn]] void fail(const std::string& problem) const;
  /// Gives what `work` throws this place.
  void at(const std::function<void()>& work) const;

  /// Hands each entry of a map to its reader, and refuses a key that has none.
  void read(const Readers& readers) const;
  /// Null if it is absent.
  const Node* find(std::string_view key) const;
  const Node& required(std::string_view key) const;

  /// A key with nothing under it is an empty map or list.
  const std::vector<Node>& entries() const;
  const std::vector<Node>& elements() const;

  const std::string& text() const;
  /// The position of its text among `choices`.
  std::size_t choice(const std::vector<std::string>& choices) const;

  void store(std::string& field) const { field = text(); }
  void store(bool& field) const;
  void store(int& field) const;
  void store(double& field) const;
  void store(std::vector<std::string>& field) const;
  void store(std::map<std::string, std::string>& field) const;
  void store(Json& field) const;

 private:
  friend class NodeBuilder;
  using Kind = Yaml::Kind;

  [[noreturn]] void must_be(std::string_view wanted) const;

  Kind kind_ = Kind::nothing;
  std::string text_;
  bool is_quoted_ = false;
  std::vector<Node> children_;
  std::string key_;
  std::string path_;
  std::string place_;
};

/// A reader that stores a node's value.
template <class Field>
Node::Readers::mapped_type into(Field& field) {
  return [&field](const Node& node) { node.store(field); };
}

}  // namespace tine::agents
