#pragma once

// The requests that `rules` understands. docs/rules.md lists them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shop/rules/extras.hpp"
#include "shop/rules/price_bounds.hpp"

namespace tine::shop::rules {

struct Sought {
  std::string phrase;
  std::string target_name;  ///< Empty for an open request.
  std::string category;
};

struct Request : PriceBounds {
  std::vector<Sought> sought;  ///< Empty if the request was not understood.
  std::vector<std::string> platforms;
  std::string budget_for;
  bool cheapest = false;
  bool wants_alternative = false;  ///< A cheaper one than what is sought.
  Extras extras;
  bool asks = false;  ///< For a search, whether or not it says for what.
};

/// `platforms` are the shops that the request might name.
Request parse_request(std::string_view words, const std::vector<std::string>& platforms);

/// "Forget that I …", 忘掉….
bool wants_forgetting(std::string_view words);

/// Points at one of the cards shown before.
struct Reference {
  enum class Kind { position, last, cheapest };
  Kind kind = Kind::position;
  std::size_t position = 1;  ///< From 1.
};

std::vector<Reference> parse_references(std::string_view words);

}  // namespace tine::shop::rules
