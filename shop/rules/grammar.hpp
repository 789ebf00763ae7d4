#pragma once

// The requests that `rules` understands. docs/rules.md lists them.

#include "shop/amounts.hpp"
#include "shop/catalog/lexicon.hpp"

namespace tine::shop::rules {

/// A longer request is not read, which bounds the time that one can take.
inline constexpr std::size_t max_request_bytes = 1500;

/// How many phrases of a request the catalogue is asked about.
inline constexpr std::size_t max_phrases = 40;

struct PriceBounds {
  std::optional<Money> min_price;
  std::optional<Money> max_price;
  std::string currency;
};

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

struct Sought {
  bool is_named() const { return !target_name.empty(); }

  std::string phrase;
  std::string target_name;  ///< Empty for an open request.
  std::string category;
};

struct Request : PriceBounds, Extras {
  std::vector<Sought> sought;
  Texts platforms;
  std::string brand;  ///< Of a follow-up.
  std::string wish;   ///< Of a follow-up that gives only sizes and features.
  std::string budget_for;
  Texts ignored;  ///< Words that were not understood. The answer must say so.
  bool cheapest = false;
  bool wants_cheaper = false;  ///< A cheaper one than what is sought.
  bool asks = false;           ///< For a search, whether or not it says for what.
};

/// `platforms` are the shops that the request might name. `names` are those that `hide_names` hid.
Request parse_request(std::string_view words, const Texts& platforms, const Lexicon& lexicon,
                      const Texts& names = {});

/// The runs of words that might be a product's name, longest first.
Texts possible_names(std::string_view words);

/// Puts a mark that no rule takes apart in each name's place. Drops names within a longer one.
std::string hide_names(std::string words, Texts& names);

/// Adds what `text` names to the request. It holds no verbs or filters any more.
void read_products(const std::string& text, bool is_comparison, const Lexicon& lexicon,
                   const Texts& names, Request& request);

// These take the words that they understand out of `text`.

/// "Under $50", "between 20 and 40 euros", "300元以内". False if the text holds several budgets.
bool take_price_bounds(std::string& text, PriceBounds& bounds);
Extras take_extras(std::string& text);
/// "For everything" gives "all", and "apiece" "each".
std::string take_budget_for(std::string& text);

/// The places, from 1, of the cards that a message points at, or else one of these two.
inline constexpr int last_card = -1;
inline constexpr int cheapest_card = -2;
std::vector<int> parse_references(std::string_view words);

/// "Forget that I …", 忘掉….
bool wants_forgetting(std::string_view words);

}  // namespace tine::shop::rules
