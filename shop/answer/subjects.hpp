#pragma once

#include "shop/answer/prose.hpp"

namespace tine::shop {

/// What a segment's figures are about, as far as the words are sure of it.
struct Subjects {
  Subjects(const Segment& segment, const Prose& prose, const Ledger& ledger);

  /// Those of `offers` that neither the products nor the shops rule out.
  OfferSet allow(const OfferSet& offers) const { return left_by(shops, left_by(products, offers)); }

  /// The segment's own names, or else those that it plainly goes on from.
  Names products;
  Names shops;
  bool is_one_product = false;
  /// Nothing but "this product costs that", so that only a price will do.
  bool is_plain = false;

  OfferSet named;    ///< The products that its sentence names, or gives a price of.
  OfferSet priced;   ///< The offers whose price its sentence gives.
  OfferSet topic;    ///< Those, or else the ones spoken of last.
  OfferSet opening;  ///< Those that the answer speaks of first.
  OfferSet earlier;  ///< Those spoken of last before its sentence.
};

/// The offers that have a price which the figure stands for.
OfferSet owners_of(const Figure& figure, const Ledger& ledger);

}  // namespace tine::shop
