#pragma once

#include "shop/catalog/comparison.hpp"

namespace tine::shop {

/// The search for one named product. The category only separates it from its accessories.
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

/// A description such as "leather backpack": a kind of thing, and wishes.
class OpenQuery {
 public:
  OpenQuery(std::string_view text, std::string_view category, const Index& index);

  /// The items worth reading, best first; those of `platform` if one is named.
  std::vector<Position> recall(std::string_view platform) const;
  Verdict judge(Position position) const;

 private:
  struct Wish {
    Term term;
    std::string written;
    float weight = 0;
    Run described;                ///< The items that have its gist, in their descriptions too.
    bool is_alternative = false;  ///< To the wish before it: "red or blue".
  };

  Wish wish_of(const Term& term, std::string_view written) const;
  float confirmation(const Wish& wish, const Entry& offer) const;
  bool is_maker(const Term& term) const;
  bool mostly_holds_it(const std::string& shelf) const {
    return Index::overlap(index_.with(shelf, Facet::shelf), index_.with(noun_.term.text)) > 0.5;
  }
  std::string_view contradiction(const Wish& wish, const Entry& offer) const;
  float kind_fit(const Entry& offer) const;
  bool only_mentions(const Profile& item, const Term& noun) const;

  const Index& index_;
  Profile query_;
  Wish noun_;                  ///< What is asked for. It has no text if the query has no noun.
  std::vector<Wish> wishes_;   ///< Everything else.
  std::vector<Wish> subject_;  ///< The last words of what is asked for: "laptop", "cooling", "pad".
};

}  // namespace tine::shop
