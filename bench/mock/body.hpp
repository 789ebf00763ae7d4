#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::bench {

/// The tools are most of a request's structure, and the mock needs little of them.
struct RequestBody {
  Json json;  ///< Without its tools. Null if the text is no JSON object.
  std::string tools_text;
  std::vector<std::string> tool_names;
  std::size_t marked_tools = 0;  ///< That carry a cache marker.
};

/// Reads requests quickly enough that the mock is not what a load test measures.
class BodyReader {
 public:
  BodyReader();
  BodyReader(const BodyReader&) = delete;
  BodyReader& operator=(const BodyReader&) = delete;
  ~BodyReader();

  /// Valid until the next call.
  const RequestBody& read(const std::string& text);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tine::bench
