#pragma once

#include <optional>
#include <string>

namespace tine::shop::rules {

/// What a request asks for besides a search.
struct Extras {
  bool shipping = false;
  std::string destination;
  std::string unknown_place;  ///< Named as the destination, but no country.
  bool evaluation = false;
  bool insight = false;  ///< Into a kind of product, in place of a search.
  std::optional<double> min_rating;
  bool in_stock = false;
};

/// Takes the words that ask for them out of `text`.
Extras take_extras(std::string& text);

/// Takes "for everything" or "each" out of the text, and returns "all", "each" or "".
std::string take_budget_for(std::string& text);

}  // namespace tine::shop::rules
