#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tine/turn.hpp"

namespace tine {

/// Replaces secrets with "[redacted]": as they are, escaped as in JSON or a URL, line by line, and
/// without a scheme such as "Bearer". Any other encoding gets through.
class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const Credentials& credentials);

  void add(std::string_view secret);

  std::string in_text(std::string text) const;
  /// In keys, strings and numbers.
  Json in_json(Json json) const;

 private:
  std::vector<std::string> forms_;  ///< Longest first, because one may hold another.
};

}  // namespace tine
