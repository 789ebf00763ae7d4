#include "shop/catalog/open_query.hpp"

#include <algorithm>

#include "shop/catalog/head_noun.hpp"
#include "shop/catalog/kind_check.hpp"

namespace tine::shop {
namespace {

/// Of a query that names no known kind, weighted by rarity.
constexpr double min_coverage = 0.65;

/// Lowers an item that is only perhaps what was meant, such as a case for the model asked for.
constexpr double perhaps = 0.6;

/// Beyond this many items, the postings decide which of them are read.
constexpr std::size_t crowd = 2000;

/// "Computer peripherals" are no computers, and a shop's "accessories" hold products too.
bool is_department(std::string_view category) {
  const Reading reading(category);
  const Kind* last = reading.terms.back().kind;
  return last == nullptr || last->name == "accessory";
}

}  // namespace

OpenQuery::OpenQuery(std::string_view text, std::string_view expected_category, const Index& index)
    : index_(index),
      query_(split_words(text).empty() ? expected_category : text),
      kind_(kind_named(expected_category)) {
  // The query's own noun wins if it is the narrower: "boots" among shoes, or a phone's "case".
  if (const auto* head = head_noun(query_.terms)) {
    if (kind_ == nullptr || head->kind->family == kind_ || head->kind->is_accessory ||
        is_department(expected_category)) {
      kind_ = head->kind;
    }
  }
  for (const auto& term : query_.terms) {
    if (is_function_word(term)) continue;
    if (term.role == Role::kind && term.kind == kind_) continue;
    wants_.push_back({term, index.rarity(term.text), is_required(term)});
  }
  require_last_noun();
}

bool OpenQuery::is_required(const Term& term) const {
  switch (term.role) {
    case Role::brand:
      return true;
    case Role::color:
    case Role::material:
      return term.clause == Clause::own;
    case Role::code:
      return term.text.find_first_not_of("0123456789") != std::string::npos || numbers_a_line(term);
    case Role::word:
      return term.kind != nullptr || index_.is_brand(term.text);
    default:
      return false;
  }
}

/// The 630 of "Epson WorkForce 630" is a model, where that of "paper 500" may be anything.
bool OpenQuery::numbers_a_line(const Term& number) const {
  const auto at = static_cast<std::size_t>(&number - query_.terms.data());
  if (at < 2 || number.after_pause || number.text.size() < 2) return false;
  const Term& maker = query_.terms[at - 2];
  const Term& line = query_.terms[at - 1];
  return line.role == Role::word && (maker.role == Role::brand || index_.is_brand(maker.text));
}

/// A query ends in what it asks for, known or not: a "keyboard tray" is no keyboard.
void OpenQuery::require_last_noun() {
  const Term* last = nullptr;
  for (const auto& term : query_.terms) {
    if (term.clause != Clause::own || (term.after_pause && last != nullptr)) break;
    if (term.role == Role::word || term.role == Role::kind) last = &term;
  }
  if (last == nullptr) return;
  // An unknown word far behind the noun is a wish: "backpack that lasts".
  const auto* head = head_noun(query_.terms);
  if (head != nullptr && (last > head + 1 || last->script == Script::ideograph)) return;
  if (head == nullptr && kind_ != nullptr) return;
  asks_for_unknown_noun_ = last->kind == nullptr;
  last_noun_ = last->text;
  for (auto& want : wants_) {
    if (want.term.first_token == last->first_token) want.required = true;
  }
}

std::vector<Position> OpenQuery::recall() const {
  std::vector<Position> positions;
  if (kind_ != nullptr) positions = index_.recall({.text = kind_->name, .kind = kind_});
  // An item that does not name the kind needs every word, so the rarest one finds it.
  if (kind_ != nullptr && !wants_.empty()) {
    unite(positions, index_.recall(std::ranges::max(wants_, {}, &Want::weight).term));
  } else {
    for (const auto& want : wants_) unite(positions, index_.recall(want.term));
  }
  return positions;
}

void OpenQuery::narrow(std::vector<Position>& positions) const {
  const auto is_crowd = [&] { return positions.size() > crowd; };
  if (is_crowd() && kind_ != nullptr) {
    index_.narrow(positions, {.text = kind_->name, .kind = kind_});
    if (!kind_->is_accessory) {
      std::vector<Position> products;
      std::ranges::set_difference(positions, index_.image().find(Facet::accessory, ""),
                                  std::back_inserter(products));
      positions = std::move(products);
    }
  }
  std::vector<Want> wants = wants_;
  std::ranges::stable_sort(wants, std::greater(),
                           [](const Want& want) { return std::pair(want.required, want.weight); });
  for (const Want& want : wants) {
    if (!is_crowd()) break;
    std::vector<Position> fewer = positions;
    index_.narrow(fewer, want.term);
    if (want.required || !fewer.empty()) positions = std::move(fewer);
  }
}

Verdict OpenQuery::judge_kind(const Profile& item, double coverage) const {
  if (kind_ == nullptr) {
    if (coverage < min_coverage) return {0, reason::not_relevant};
    // "Paddle for Rice Cooker", whether or not either is a known kind.
    const auto noun = std::ranges::find(item.terms, last_noun_, &Term::text);
    if (noun != item.terms.end() && noun != item.terms.begin() && noun->clause == Clause::fits &&
        item.terms.front().clause == Clause::own)
      return {0, reason::accessory};
    return {item.is_accessory() ? perhaps : 1, reason::accessory};
  }
  if (item.is_a(*kind_)) {
    const bool is_broader = item.kind == kind_->family && !item.has_word(kind_->name);
    // The query's own last noun may be the later one: "monitor riser".
    const bool is_other = !asks_for_unknown_noun_ && only_mentions_kind(item, index_);
    return {is_broader || is_other ? 0.0 : 1.0, reason::other_category};
  }
  if (item.is_accessory() && !kind_->is_accessory) return {0, reason::accessory};
  // A title with no noun may still be the model that was asked for.
  const auto is_model = [](const Want& want) {
    return want.required && want.term.role == Role::code;
  };
  const bool is_named = item.kind == nullptr && !kind_->is_accessory && coverage == 1 &&
                        std::ranges::any_of(wants_, is_model);
  return {is_named ? perhaps : 0, reason::other_category};
}

Verdict OpenQuery::judge(const Profile& item) const {
  double all = 0;
  double found = 0;
  for (const auto& want : wants_) {
    const bool has_it = item.mentions(want.term);
    if (want.required && !has_it) return {0, reason::not_relevant};
    all += want.weight;
    if (has_it) found += want.weight;
  }
  const double coverage = wants_.empty() ? 1 : found / all;
  const auto kind = judge_kind(item, coverage);
  if (kind.score == 0) return kind;
  double score = kind.score * (kind_ == nullptr ? coverage : (1 + coverage) / 2);
  if (adds_variant(item, query_)) score *= perhaps;
  return {score, kind.score < 1 ? kind.reason : reason::not_relevant,
          coverage == 1 && kind.score == 1};
}

}  // namespace tine::shop
