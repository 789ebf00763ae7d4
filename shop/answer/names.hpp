#pragma once

#include <span>

#include "shop/answer/ledger.hpp"

namespace tine::shop {

/// A word of an answer that some offers have in their title, or their shop's name.
struct Name {
  enum class Sort { word, trait, brand, code, shop };
  enum class Place { subject, compared, aside };

  std::size_t begin = 0;
  std::size_t end = 0;
  Sort sort = Sort::word;
  OfferSet has;       ///< The offers that it may be said of.
  OfferSet means;     ///< Those that it singles out. None for a mere word.
  OfferSet excludes;  ///< Those that it cannot be said of.
  bool is_kind = false;
  Place place = Place::subject;

  bool is_shop() const { return sort == Sort::shop; }
  bool is_subject() const { return place == Place::subject && means.any(); }
};

using Names = std::vector<Name>;

/// In order.
Names find_names(std::string_view text, const Ledger& ledger);

/// Those of `offers` that the names, all of products or all of shops, do not rule out.
OfferSet left_by(std::span<const Name> names, OfferSet offers);

/// Whether a subject among them is a brand or a code, and not just a kind or a trait.
bool names_a_model(const Names& names);

/// The offers that the subjects among them are about.
OfferSet meant_by(std::span<const Name> names);

}  // namespace tine::shop
