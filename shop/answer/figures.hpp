#pragma once

#include "shop/amounts.hpp"
#include "shop/answer/cues.hpp"

namespace tine::shop {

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
