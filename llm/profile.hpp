#pragma once

#include <map>
#include <string>
#include <vector>

#include "llm/constraint.hpp"
#include "llm/request.hpp"
#include "tine/error.hpp"
#include "tine/providers.hpp"

namespace tine::llm {

enum class Moment { start, first_token, end };

/// JSON pointers into a reply's `usage`.
struct UsageFields {
  using Paths = std::vector<std::string>;
  Paths input, output, total, cached, cache_write;
  bool input_leaves_out_cache = false;
};

/// What profiles.yaml and the user's options say of one model at one provider.
struct Profile {
  std::string base_url;
  std::string key_variable;
  std::string key;
  Wire wire;
  int output_cap = 0;
  std::string cap_field;
  Json fills_cap;
  Moment readable_at = Moment::end;
  int writes_needed = 1;
  double cache_ttl_s = 0;
  double throttle_s = 0;
  Constrain constrain = Constrain::none;
  bool has_props = false;
  double patience = 1;
  UsageFields usage;
  std::vector<std::pair<ErrorCode, std::vector<std::string>>> errors;
};

/// For `options.model`. Throws `bad_setting` for an unknown provider or a bad `request.extra`.
Profile profile_for(const ProviderOptions& options);

}  // namespace tine::llm
