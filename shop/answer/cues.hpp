#pragma once

#include <map>
#include <string_view>

#include <boost/describe/enum.hpp>

#include "tine/json.hpp"
#include "tine/phrases.hpp"

namespace tine::shop {

/// cues.yaml explains them.
BOOST_DEFINE_ENUM_CLASS(Signal, glue, join, other, than, aside, about, about_after, under,
                        under_after, over, over_after, less, less_after, more, more_after, total,
                        each, all, pair, spare, apart, budget, mean, wish, none, unable)

/// The small words of one language.
class Cues {
 public:
  Cues(std::string language, const Json& words);

  /// Of the language that `text` is in. For one that is not known they match next to nothing.
  static const Cues& of(std::string_view text);

  const std::string& language() const { return language_; }
  bool is_known() const { return !language_.empty(); }
  /// Whether "than" and the like follow their noun.
  bool has_postpositions() const { return has_postpositions_; }

  bool has(Signal signal, std::string_view text) const;
  std::vector<Match> find_all(Signal signal, std::string_view text) const;

  /// A cue for a figure that `text` leads up to or, if it is one ending in _after, goes on from.
  /// Small words may stand between.
  std::optional<Match> beside(Signal signal, std::string_view text) const;

 private:
  std::string language_;
  bool has_postpositions_;
  std::map<Signal, Pattern> anywhere_;
  std::map<Signal, Pattern> beside_;
};

}  // namespace tine::shop
