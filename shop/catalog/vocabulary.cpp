#include "shop/catalog/vocabulary.hpp"

#include <algorithm>

#include "shop/catalog/head_noun.hpp"
#include "shop/catalog/profile.hpp"

namespace tine::shop {
namespace {

std::vector<std::string> singular_words(std::string_view text) {
  auto words = split_words(text);
  std::ranges::transform(words, words.begin(), singular);
  return words;
}

}  // namespace

std::string category_in(std::string_view text) {
  const auto [tokens, terms] = Reading(text);
  const auto* head = head_noun(terms);
  if (head == nullptr) return "";
  const auto begin = tokens[head->first_token].begin;
  const auto end = tokens[head->first_token + head->token_count - 1].end;
  return std::string(text.substr(begin, end - begin));
}

std::string brand_in(std::string_view title) {
  const auto [tokens, terms] = Reading(title);
  if (terms.empty() || terms.front().role != Role::brand) return "";
  return std::string(title.substr(
      tokens.front().begin, tokens[terms.front().token_count - 1].end - tokens.front().begin));
}

bool same_category(std::string_view a, std::string_view b) {
  const auto* kind_a = kind_named(a);
  const auto* kind_b = kind_named(b);
  if (kind_a != nullptr && kind_b != nullptr) return related(*kind_a, *kind_b);
  const auto words = singular_words(a);
  return !words.empty() && words == singular_words(b);
}

std::string whole_category(std::string_view text) {
  const Reading reading(text);
  const Term* head = head_noun(reading.terms);
  const bool is_last =
      head != nullptr && std::ranges::none_of(rest_of_phrase(reading.terms, *head), may_be_noun);
  return is_last ? head->kind->name : "";
}

std::string goal_name(std::string_view text) {
  const std::string kind = whole_category(text);
  return kind.empty() ? std::string(text) : kind;
}

bool same_goal(std::string_view a, std::string_view b) {
  const bool is_known = !whole_category(a).empty();
  if (is_known == whole_category(b).empty()) return false;
  if (is_known) return same_category(a, b);
  // "Electric kettles" narrows "kettle".
  auto shorter = singular_words(a);
  auto longer = singular_words(b);
  if (shorter.size() > longer.size()) std::swap(shorter, longer);
  return !shorter.empty() && std::equal(shorter.rbegin(), shorter.rend(), longer.rbegin());
}

std::string english_category(std::string_view text) {
  const auto* kind = kind_named(text);
  return kind == nullptr ? "" : kind->name;
}

}  // namespace tine::shop
