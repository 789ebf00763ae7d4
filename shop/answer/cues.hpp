#pragma once

#include <boost/describe/enum.hpp>

#include "shop/common.hpp"

namespace tine::shop {

/// cues.yaml explains them.
BOOST_DEFINE_ENUM_CLASS(Signal, glue, join, other, than, aside, about, about_after, under,
                        under_after, over, over_after, less, less_after, more, more_after, total,
                        each, all, pair, spare, apart, budget, mean, wish, none, unable)

/// The small words of one language.
class Cues {
 public:
  Cues(std::string language, Json words);

  /// Of the language that `text` is in. For one that is not known they match next to nothing.
  static const Cues& of(std::string_view text);

  const std::string& language() const { return language_; }
  bool is_known() const { return !language_.empty(); }
  /// Whether "than" and the like follow their noun.
  bool has_postpositions() const { return member(words_, "postpositions") == true; }

  bool has(Signal signal, std::string_view text) const { return pattern(signal).occurs_in(text); }
  auto find_all(Signal signal, std::string_view text) const {
    return pattern(signal).find_all(text);
  }

  /// A cue for a figure that `text` leads up to or, if it is one ending in _after, goes on from.
  /// Small words may stand between.
  auto beside(Signal signal, std::string_view text) const {
    return pattern(signal, true).find(text);
  }

 private:
  std::string expression(std::string_view name) const;
  /// Compiling one takes time, so it waits for its first use.
  const Pattern& pattern(Signal signal, bool is_beside = false) const;

  std::string language_;
  Json words_;
  Pattern common_;  ///< The words that tell this language from others.
  mutable std::mutex mutex_;
  mutable std::map<std::pair<Signal, bool>, Pattern> patterns_;
};

}  // namespace tine::shop
