#pragma once

#include "shop/catalog/item.hpp"
#include "shop/catalog/terms.hpp"

namespace tine::shop {

/// What stands between two spaces or hyphens. A known phrase or a measure is one word.
struct Word {
  std::uint32_t begin = 0;  ///< In its profile's `letters`.
  std::uint32_t end = 0;
  std::uint32_t term = 0;  ///< Its place in `terms`. The parts of "HL-4570CDW" share one.
  Gap gap = Gap::pause;
};

/// An offer or a request, read.
struct Profile {
  Profile(const Item& item, const Lexicon& lexicon);
  Profile(std::string_view text, const Lexicon& lexicon)
      : Profile(Item{.title = std::string(text)}, lexicon) {}

  std::span<const Term> title() const { return std::span(terms).first(title_terms); }
  std::string_view text_of(const Word& word) const {
    return std::string_view(letters).substr(word.begin, word.end - word.begin);
  }

  /// The word that holds that place of `letters`.
  const Word& word_at(std::size_t place) const;

  /// The term that says the same as `term`, however it is spaced, or null. A code may be the end of
  /// a longer one: "XM5" is in "WH1000XM5".
  const Term* find(const Term& term) const;
  bool mentions(const Term& term) const { return find(term) != nullptr; }
  bool names(const Kind& one) const { return mentions({one.name, Role::kind, {}, &one}); }

  bool is_accessory() const { return kind != nullptr && kind->is_accessory; }

  /// Whether the title or the category column says that this is such a product.
  bool is_a(const Kind& wanted) const;

  /// What tells its product: its codes, or else its unknown words.
  Terms naming_terms() const;

  Terms terms;  ///< Of the title, then of model, brand, material, colour and size.
  std::size_t title_terms = 0;
  std::vector<Word> words;
  std::string letters;  ///< Of all words, with nothing between them.
  std::string brand;    ///< From its column, else the name that starts the title.
  bool has_known_brand = false;
  const Kind* kind = nullptr;
  const Kind* shelf = nullptr;  ///< What the category column names.
};

}  // namespace tine::shop
