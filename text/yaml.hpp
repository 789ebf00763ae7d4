#pragma once

// For readers that word their own errors, or are stricter than `parse_yaml`.

#include <optional>
#include <string>

#include "tine/error.hpp"
#include "tine/yaml.hpp"

namespace tine {

inline constexpr std::string_view yaml_too_large =
    "the file nests too deeply, or its aliases repeat too much";

/// What `parse_yaml` throws.
struct YamlError : Exception {
  YamlError(int own_line, std::string own_problem);

  int line;
  std::string problem;
};

/// The line of its first key, if there is a second document. Throws `YamlError`.
std::optional<int> second_yaml_document(std::string_view yaml);

/// A number or a boolean if it is one and is not quoted; else a string.
Json yaml_scalar(const std::string& text, bool is_quoted);

/// Of true, no, on and the like.
std::optional<bool> yaml_truth(const std::string& text);

}  // namespace tine
