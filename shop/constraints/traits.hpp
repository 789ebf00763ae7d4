#pragma once

#include "shop/catalog/item.hpp"
#include "shop/catalog/lexicon.hpp"
#include "shop/wordings.hpp"

namespace tine::shop {

/// A material, colour, brand or other trait of an item.
struct Trait {
  std::string attribute;
  std::string value;  ///< In English, if it is a known one.
  Texts words;        ///< Normalised. Metal's include steel's.

  /// Such as metal and steel.
  bool overlaps(const Trait& other) const;
};

/// Null unless traits.yaml lists `word`.
const Trait* known_trait(std::string_view word);

/// The known trait for `value`, or else one made of it and the `keywords`.
Trait make_trait(std::string_view attribute, std::string_view value, const Texts& keywords);

bool is_exclusive(std::string_view attribute);

struct TraitHit {
  const Trait* trait;
  std::size_t begin;
  std::size_t end;
};

/// The known traits in normalised text, in order.
std::vector<TraitHit> find_traits(std::string_view text);

/// Normalised.
std::string without_traits(std::string_view text);

/// What an item says about itself.
class ItemText {
 public:
  explicit ItemText(const Item& item);

  /// False for "plastic-free", and for an item that does not say.
  bool has(const Trait& trait) const;

  /// It lacks `trait`, and names another known value of that attribute.
  bool contradicts(const Trait& trait) const;

 private:
  std::string text_;
};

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
