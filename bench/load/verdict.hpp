#pragma once

// What a stage's figures mean. All of it works on the report's JSON.

#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::load {

/// The number at a JSON pointer, or 0.
double number_at(const Json& json, const char* pointer);

/// What held the stage back, as {"cause", "message"}, given the report's "setup".
Json find_bottlenecks(const Json& stage, const Json& setup);

/// Such as turn_ms.p99<=500.
class Requirement {
 public:
  /// Throws `bad_setting` unless it names a figure that `example_stage` has.
  Requirement(const std::string& text, const Json& example_stage);

  /// {"require", "met", "worst"}. It must hold in each stage, and a figure that is null fails.
  Json check(const Json& report) const;

 private:
  std::string text_;
  Json::json_pointer figure_;
  bool is_upper_bound_ = false;
  bool is_strict_ = false;
  double bound_ = 0;
};

}  // namespace tine::load
