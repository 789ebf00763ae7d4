#include "protocols/limits.hpp"

#include <limits>

#include <fmt/format.h>

#include "protocols/reflect.hpp"
#include "tine/error.hpp"

namespace tine {

void require_between(std::string_view setting, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw Exception(ErrorCode::bad_setting,
                  fmt::format("{} must be between {} and {}, not {}", setting, least, most, value));
}

void require_seconds(std::string_view setting, double seconds) {
  constexpr double one_week_s = 7 * 24 * 3600;
  require_between(setting, seconds, 0.001, one_week_s);
}

void validate(const Limits& limits) {
  for_each_field(limits, []<class T>(std::string_view name, const T& value) {
    const std::string setting = fmt::format("limits.{}", name);
    if constexpr (std::is_same_v<T, double>) {
      if (name == "turn_cost") return require_between(setting, value, 0, 1e12);
      require_seconds(setting, value);
    } else if constexpr (std::is_same_v<T, int>) {
      // A result needs room at least for the note that it was cut short.
      int least = name.ends_with("result_bytes") ? 256 : 1;
      if (name == "turn_tokens" || name == "reply_retries" || name == "turn_executors") least = 0;
      require_between(setting, value, least, std::numeric_limits<int>::max());
    }
  });
}

}  // namespace tine
