#pragma once

#include "shop/catalog/comparison.hpp"
#include "shop/catalog/index.hpp"
#include "shop/catalog/scorer.hpp"

namespace tine::shop {

/// The search for the offers of one named product. The category separates the product from its
/// accessories, and no more.
class Target {
 public:
  /// An item that was read.
  struct Suspect {
    Verdict verdict;
    std::vector<float> inputs;        ///< For `Weights::name`. Empty if a rule has decided.
    std::vector<float> field_inputs;  ///< For `Weights::field`.
    std::string_view longer_code;     ///< The name's with a letter added, if that alone removed it.
    bool is_stand_in = false;         ///< It stands only if nothing else does.
    bool is_whole = false;            ///< It has the whole name, and does not carry it on.
    bool is_exact = false;            ///< The maker's, with the name's codes: no score removes it.
    bool shares_code = false;         ///< The maker's, with the heart of the name's code.
    bool is_unproven = false;         ///< It lacks a telling word, so no score makes it sure.
  };

  Target(std::string_view name, std::string_view category, const Index& index,
         const Weights& weights = Weights::fitted());

  std::vector<Suspect> suspects() && { return std::move(suspects_); }

 private:
  Suspect examine(Position position);
  void judge_kind(const Comparison& comparison, Suspect& suspect);
  void weigh_field();
  void decide();

  const Index& index_;
  const Weights& weights_;
  Entry name_;
  const Kind* kind_;  ///< What is asked for, by the name or else by the category.
  bool seeks_accessory_ = kind_ != nullptr && kind_->is_accessory;
  bool is_for_a_product_;  ///< An accessory is asked for, by the name of what it fits.
  std::vector<Suspect> suspects_;
};

/// A maker's "PG-210 Cartridge" does not say which printers take it, but a copy's listing does.
/// This gives the maker's own parts whose codes such listings name for the model in `request`, each
/// with that listing's id. It is empty unless an accessory for a model is asked for.
std::map<Position, std::string> fitting_parts(std::string_view request, std::string_view category,
                                              const Index& index);

}  // namespace tine::shop
