#pragma once

#include <boost/describe/enum.hpp>

#include "shop/amounts.hpp"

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

enum class Side { none, low, high };

/// An amount of money or a percentage in an answer, with what the words beside it make of it.
struct Figure : Amount {
  bool is_percent = false;
  bool is_rounded = false;
  Side bound = Side::none;    ///< Low for "under $60".
  Side gap = Side::none;      ///< Low for "$3.50 less".
  Side range = Side::none;    ///< Low for the first of "$30 to $55".
  double precision = 1;       ///< What its last digit counts.
  std::size_t cue_begin = 0;  ///< With those words.
  std::size_t cue_end = 0;

  double number() const { return to_double(value); }
  bool is_whole() const { return value.units % Money::scale == 0; }

  /// Whether it is a fair way to write `exact`, if it is rounded or if not.
  bool stands_for(double exact, bool as_rounded) const;
  /// Of an end of a range: whether it is `exact`, rounded outwards.
  bool encloses(double exact) const;
  /// Of a bound: whether `exact` is on its side.
  bool admits(double exact) const;
};

/// In order. The text is free of markup.
std::vector<Figure> find_figures(std::string_view text);

/// Marks those that are rounded, bounds, differences or the ends of a range.
void read_cues(std::vector<Figure>& figures, std::string_view text, const Cues& cues);

}  // namespace tine::shop
