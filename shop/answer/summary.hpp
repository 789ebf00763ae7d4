#pragma once

// Answers written by code, from the data alone, in English or Chinese.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "shop/answer/wording.hpp"
#include "shop/tools.hpp"

namespace tine::shop {

/// How well items meet the user's wishes, by id.
using Scores = std::map<std::string, int>;

int score_of(const Scores& scores, const Item& item);

struct Summary {
  std::string text;
  std::vector<Item> items;  ///< In the order in which the text names them.
};

/// For each thing asked for, its sure offers and then the doubtful ones; then `shortfalls`.
Summary plain_summary(std::span<const Fork> forks, std::vector<Group> groups, const Scores& scores,
                      Language language);

/// "$399.99 at amazon"
std::string describe_offer(const Item& offer, Language language);

/// One line from a result of category_insight.
std::string describe_insight(const Json& insight, Language language);

}  // namespace tine::shop
