#pragma once

#include <string_view>
#include <vector>

#include "shop/catalog/index.hpp"
#include "shop/catalog/verdict.hpp"

namespace tine::shop {

/// A description such as "leather backpack", and the test of how relevant an item is to it.
class OpenQuery {
 public:
  OpenQuery(std::string_view text, std::string_view expected_category, const Index& index);

  std::vector<Position> recall() const;
  /// Drops those of a great many items that lack the kind or the rarest words.
  void narrow(std::vector<Position>& positions) const;
  Verdict judge(const Profile& item) const;

 private:
  struct Want {
    Term term;
    double weight = 0;
    bool required = false;
  };

  bool is_required(const Term& term) const;
  bool numbers_a_line(const Term& number) const;
  void require_last_noun();
  Verdict judge_kind(const Profile& item, double coverage) const;

  const Index& index_;
  Profile query_;
  const Kind* kind_;
  std::vector<Want> wants_;  ///< Everything asked for but the kind.
  bool asks_for_unknown_noun_ = false;
  std::string last_noun_;
};

}  // namespace tine::shop
