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
  OfferSet earlier;  ///< Those spoken of last before its sentence.
};

/// What a figure stands for, if it does.
using Meant = std::optional<Quantity>;

/// What one figure of an answer claims, and whether the ledger bears it out. A claim falls only on
/// what its words are sure of.
class FigureClaim {
 public:
  /// `stated` holds the answer's figures that have been borne out, which this one may build on.
  FigureClaim(const Figure& figure, const Segment& segment, const Prose& prose,
              const Ledger& ledger, const Quantities& stated);

  /// Empty if it is false. A bound, a percentage or a suggestion gives a quantity of no offers.
  Meant meaning() const;

  /// For the model, once it has no meaning.
  std::string fault() const;

  /// Whether a total or a unit price that code worked out may stand here.
  bool takes(const Quantity& computed) const;

 private:
  bool is(const Quantity& quantity, bool as_rounded) const;
  Meant first_of(const Quantities& list, bool as_rounded) const;

  Meant as_price() const;
  bool is_out_of_order(const OfferSet& own) const;
  Meant as_sum() const;
  bool may_add_up(const Quantity& sum) const;
  bool may_be_gap() const;
  Meant as_gap() const;
  bool speaks_of_budget() const;
  bool is_gap_between(const Quantity& low, const Quantity& high) const;
  bool may_compare(const Quantity& low, const Quantity& high) const;
  bool measures(double gap) const;
  Meant as_unit_price() const;
  bool holds_as_bound() const;
  bool holds_for(const OfferSet& offers, bool for_all) const;
  bool holds_as_range() const;
  bool is_mean() const;
  bool is_repeated() const;
  bool is_quoted() const;
  bool is_suggestion() const;

  OfferSet scope() const { return subjects_.topic.any() ? subjects_.topic : ledger_.cards; }
  Quantities totals() const;
  Quantities stated_totals() const {
    return filtered(stated_, [](auto& one) { return one.parts > 1; });
  }
  Quantities units() const;
  std::vector<double> counts() const;
  bool has(Signal signal) const { return prose_.has(signal, segment_); }
  bool sentence_has(Signal signal) const;

  const Figure& figure_;
  const Segment& segment_;
  const Prose& prose_;
  const Ledger& ledger_;
  const Quantities& stated_;
  std::span<const Segment> sentence_ = prose_.sentence_of(segment_);
  Subjects subjects_{segment_, prose_, ledger_};
  bool is_rounded_ = figure_.is_rounded || (!prose_.cues().is_known() && !subjects_.is_plain);
};

}  // namespace tine::shop
