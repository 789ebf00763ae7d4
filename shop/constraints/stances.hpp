#pragma once

// What a user's words say they want or avoid, in English and Chinese.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shop/catalog/lexicon.hpp"
#include "shop/constraints/traits.hpp"

namespace tine::shop {

enum class Polarity { wanted, unwanted, allowed };

struct Stance {
  Trait trait;
  Polarity polarity = Polarity::wanted;
  bool hard = false;
  bool lasting = false;          ///< Said of the user ("I hate"), not of this purchase ("without").
  std::string scope;             ///< The kind of product that it is limited to, if any.
  bool names_a_product = false;  ///< The product follows the trait: "a plastic bottle".
  std::string clause;
};

struct Fact {
  std::string value;
  std::string quote;
};

struct Remarks {
  std::vector<Stance> stances;
  std::optional<Fact> shoe_size;
  std::string unread;  ///< What the user says of themselves in words that were not all understood.
  std::string rest;    ///< Without the remarks and the exclusions: what may still name a product.
};

Remarks read_stances(std::string_view words, const Lexicon& lexicon);

/// Nothing but praise, thanks or a neutral noise.
bool is_pleasantry(std::string_view words);

}  // namespace tine::shop
