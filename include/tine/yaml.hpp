#pragma once

// An application's own prompts and tables. All of these throw `bad_setting`, and name the line
// where the text is no YAML.

#include <string>
#include <string_view>
#include <vector>

#include "tine/json.hpp"

namespace tine {

/// A value as it was written: text keeps its spelling, and a map its order and its repeated keys.
struct Yaml {
  enum class Kind { nothing, text, list, map };
  struct Entry;

  /// The first value with that key; `nothing` if there is none.
  const Yaml& operator[](std::string_view key) const;

  Kind kind = Kind::nothing;
  int line = 1;
  std::string text;
  bool is_quoted = false;
  std::vector<Yaml> elements;  ///< Of a list.
  std::vector<Entry> entries;  ///< Of a map.
};

struct Yaml::Entry {
  Yaml key;
  Yaml value;
};

/// The first document, with its aliases filled in. It refuses one that nests too deeply, or that
/// its aliases blow up.
Yaml parse_yaml(std::string_view yaml);

/// The same as JSON. Numbers and booleans that are not quoted keep their type.
Json yaml_to_json(std::string_view yaml);

/// For `Application::prompt`: the document's `blocks` in order, each inside a tag of its name.
std::string yaml_to_prompt(std::string_view yaml);

}  // namespace tine
