#pragma once

#include "net/http_client.hpp"
#include "tine/json.hpp"

namespace tine::mcp {

/// The current revision repeats a tool's name in an HTTP header, and so each argument whose schema
/// has `x-mcp-header`, for gateways to route by.
class MirroredHeaders {
 public:
  MirroredHeaders() = default;

  /// Throws `bad_reply` if an annotation breaks the protocol's rules.
  MirroredHeaders(const std::string& tool, const Json& schema);

  net::Headers for_call(const Json& arguments) const;

 private:
  void collect(const Json& schema, std::vector<std::string>& path);

  net::Headers fixed_;
  std::vector<std::pair<std::string, std::vector<std::string>>> paths_;  ///< By header.
};

}  // namespace tine::mcp
