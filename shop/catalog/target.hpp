#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shop/catalog/index.hpp"
#include "shop/catalog/model_code.hpp"
#include "shop/catalog/product_name.hpp"
#include "shop/catalog/verdict.hpp"

namespace tine::shop {

/// One named product, and the test of whether an item is an offer of it. The category separates
/// the product from its accessories, and no more.
class Target {
 public:
  Target(std::string_view name, std::string_view expected_category, const Index& index);

  const std::vector<Position>& recall() const { return recalled_; }

  /// Scores 1 for an offer of the product, and less for one that stands only if none scores 1.
  Verdict judge(const Profile& item) const;

  /// Whether an item that was judged not to be it is its maker's next model, or another variant.
  bool has_as_sibling(const Profile& item, const Verdict& verdict) const;

 private:
  void learn_from_offers(const std::vector<std::string>& codes);
  std::vector<Position> recall_all() const;
  std::vector<Position> recall_by_name() const;
  std::vector<Position> recall_alike() const;
  Fit fit(const Term& code, const Profile& item, bool fits_count) const;
  Fit fit_keys(const Profile& item, bool fits_count) const;
  Fit fit_name(const Profile& item, bool fits_count) const;
  bool has_rival_key(const Profile& item) const;
  bool has_name_words(const Profile& item) const;
  bool continues_name(const Profile& item) const;
  bool has_part_number(const Profile& item) const;
  bool is_by_named_maker(const Profile& item) const;
  bool owns_code(const Entry& offer, const std::vector<std::string>& codes) const;
  bool is_of_own_kind(const Profile& item) const;
  bool has_other_brand(const Profile& item) const;
  bool is_other_edition(const Profile& item) const;
  double share_found(const Profile& from, const Profile& in) const;
  Verdict judge_description(const Profile& item, bool fits_count) const;
  Verdict judge_model(const Profile& item, bool fits_count) const;
  Verdict judge_as_itself(const Profile& item) const;
  Verdict judge_as_accessory(const Profile& item) const;
  Verdict judge(const Profile& item, bool as_accessory) const;

  const Index& index_;
  ProductName name_;
  std::string gtin_;            ///< If the name is one.
  bool has_code_;               ///< The name has a code that says more than any noun.
  bool wants_product_ = false;  ///< The name or the category gives a kind that is no accessory.
  const Kind* accessory_ = nullptr;     ///< What is sought for the model, if not the model itself.
  bool names_product_ = false;          ///< An offer shows that the model is no accessory.
  std::vector<const Kind*> own_kinds_;  ///< Of the accessories whose own model the name gives.
  std::vector<Position> recalled_;
};

}  // namespace tine::shop
