#pragma once

// What a stage's figures mean. All of it works on the report's JSON.

#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::load {

/// What held the stage back, as {"cause", "message"}, given the report's "setup".
Json find_bottlenecks(const Json& stage, const Json& setup);

/// For each width, the stage with the most complete turns a second among those where 99% of the
/// turns were complete and within the target. A width with no such stage has null figures.
Json highest_rates(const Json& stages);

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
