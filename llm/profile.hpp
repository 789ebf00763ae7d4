#pragma once

#include <map>
#include <string>
#include <vector>

#include "llm/constraint.hpp"
#include "llm/request.hpp"
#include "net/http_client.hpp"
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

/// A model's prices, which may rise for a long request.
struct Tariff {
  bool is_known() const { return usual.input > 0 || usual.output > 0; }
  const Prices& at(std::int64_t input_tokens) const {
    return long_above > 0 && input_tokens > long_above ? for_long : usual;
  }
  std::optional<double> cost_of(const Usage& usage) const;

  Prices usual;
  Prices for_long;
  std::int64_t long_above = 0;
  std::string date;  ///< Empty if they are the user's settings.
};

/// What profiles.yaml and the user's options say of one model at one provider.
struct Profile {
  std::string base_url;
  std::string key_variable;
  net::Headers headers;  ///< The user's own.
  std::vector<std::string> secrets;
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
  bool has_quota = true;
  int min_cache_tokens = 0;
  int window_tokens = 0;
  int max_tools = 0;
  std::vector<std::string> takes;
  Tariff tariff;
  UsageFields usage;
  std::vector<std::pair<ErrorCode, std::vector<std::string>>> errors;
};

/// For `options.model`. Throws `bad_setting` for an unknown provider or a bad `request`.
Profile profile_for(const ProviderOptions& options);

/// The same options for `options.fallback`, without all that is meant for the first server alone.
ProviderOptions fallback_of(const ProviderOptions& options);

/// Gives the model and its fallback their keys, unless they have them: TINE_API_KEY and
/// TINE_FALLBACK_API_KEY, or else their providers' own variables.
void take_keys_from_environment(ProviderOptions& options);

/// Throws `bad_setting` if a server that needs a key has none. `advice` says where to set it.
void require_keys(const ProviderOptions& options, const std::string& advice);

}  // namespace tine::llm
