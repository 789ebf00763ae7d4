#pragma once

#include "shop/answer/arithmetic.hpp"
#include "shop/answer/subjects.hpp"

namespace tine::shop {

/// What one figure of an answer claims, and whether the ledger bears it out. A claim falls only on
/// what its words are sure of.
class FigureClaim {
 public:
  /// `stated` holds the answer's figures that have been borne out, which this one may build on.
  FigureClaim(const Figure& figure, const Segment& segment, const Prose& prose,
              const Ledger& ledger, const Quantities& stated);

  /// Empty if it is false. A bound, a percentage or a suggestion gives a quantity of no offers.
  std::optional<Quantity> meaning() const;

  /// For the model, once it has no meaning.
  std::string fault() const;

  /// Whether a total or a unit price that code worked out may stand here.
  bool takes(const Quantity& computed) const;

 private:
  using Side = Figure::Side;

  bool is(const Quantity& quantity, bool as_rounded) const;
  std::optional<Quantity> first_of(const Quantities& quantities, bool as_rounded) const;
  bool concerns(const OfferSet& offers) const;

  std::optional<Quantity> as_price() const;
  bool is_out_of_order(const OfferSet& owners) const;
  std::optional<Quantity> as_sum() const;
  bool may_add_up(const Quantity& sum) const;
  bool may_be_gap() const;
  std::pair<Quantities, std::size_t> sides(bool is_loose) const;
  std::optional<Quantity> as_gap() const;
  bool speaks_of_budget() const;
  Side side_of_remainder() const;
  const Figure* amount_compared() const;
  Quantities gaps_restated() const;
  bool is_gap_between(const Quantity& low, const Quantity& high) const;
  bool may_compare(const Quantity& low, const Quantity& high) const;
  bool measures(double gap) const;
  std::optional<Quantity> as_unit_price() const;
  bool holds_as_bound() const;
  bool holds_for(const OfferSet& offers, bool for_all) const;
  bool holds_as_range() const;
  bool is_mean() const;
  bool is_repeated() const;
  bool is_quoted() const;
  bool is_suggestion() const;

  OfferSet scope() const;
  Quantities totals() const;
  Quantities units() const;
  std::vector<double> counts() const;
  bool sentence_has(Signal signal) const;

  const Figure& figure_;
  const Segment& segment_;
  const Prose& prose_;
  const Ledger& ledger_;
  const Quantities& stated_;
  Subjects subjects_;
  bool is_rounded_;
};

}  // namespace tine::shop
