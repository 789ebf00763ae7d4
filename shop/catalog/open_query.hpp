#pragma once

#include "shop/catalog/index.hpp"

namespace tine::shop {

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
