#pragma once

// A server may name its tools and their arguments as it likes, and providers are strict.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::mcp {

/// One that every provider takes. It is `distinct` from that of any other name, by a digest of the
/// whole, if that is asked for or much of it is lost.
std::string legal_name(const std::string& wanted, bool distinct = false);

/// The tool that a user means by the name that the model sees, or by its server's.
std::optional<std::string> name_among(const std::string& given,
                                      const std::vector<std::string>& names);

/// The keys of a schema that had to be renamed.
class KeyNames {
 public:
  /// Renames them, at any depth.
  explicit KeyNames(Json& schema) { rename(schema); }

  /// As the server names them.
  Json restore(const Json& arguments) const;

 private:
  void rename(Json& schema);

  std::map<std::string, std::string> originals_;
};

}  // namespace tine::mcp
