#pragma once

#include <filesystem>
#include <string>

#include "tine/json.hpp"

namespace tine {

/// A picture (PNG, JPEG, GIF or WebP) or a PDF for a model to see. It may be attached to a request,
/// or stand anywhere in the JSON of a demand or of a tool's result.
struct File {
  /// Throws `bad_input` if it cannot be read.
  static File read(const std::filesystem::path& path);

  std::string name;
  std::string bytes;
};

/// {"$file": {"name", "base64"}}
void to_json(Json& json, const File& file);

}  // namespace tine
