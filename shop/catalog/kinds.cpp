#include "shop/catalog/terms.hpp"

namespace tine::shop {
namespace {

const Kind* whole_kind(std::span<const Term> terms) {
  const Term* head = head_noun(terms);
  return head && none_of(rest_of_phrase(terms, *head), may_be_noun) ? head->kind : nullptr;
}

/// Titles list features too: the phone with a "5000 mAh battery" is no battery.
bool is_feature(std::span<const Term> terms, std::size_t at) {
  const Term& last = terms[at - 1];
  return (at + 1 < terms.size() && terms[at + 1].text == "included") || last.text == "and" ||
         (last.role == Role::measure && !last.text.starts_with("length"));
}

}  // namespace

const Term* head_noun(std::span<const Term> terms) {
  const Term* head = nullptr;
  bool lists_parts = false;
  bool is_for_product = false;  // Then "laptop sleeve netbook" stays a sleeve.
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const Term& term = terms[at];
    if (head != nullptr && (term.after_pause || term.clause != head->clause)) break;
    // After a phrase that ends in a noun of its own, a title lists what the product has.
    lists_parts = lists_parts || (at > 2 && term.after_pause && may_be_noun(terms[at - 1]));
    if (term.role != Role::kind || term.clause == Clause::extras) continue;
    const bool is_accessory = term.kind->is_accessory;
    if (head == nullptr) {
      if (is_accessory && lists_parts) continue;
      // "For iPhone 14 case" and its Chinese form put the head last.
      if (term.clause == Clause::own || is_accessory) head = &term;
    } else if (is_accessory ? !is_feature(terms, at) : head == &terms[at - 1] && !is_for_product) {
      is_for_product = is_accessory && (is_for_product || !head->kind->is_accessory);
      head = &term;
    }
  }
  return head;
}

std::span<const Term> rest_of_phrase(std::span<const Term> terms, const Term& term) {
  const auto rest = terms.subspan(&term - terms.data() + 1);
  const auto ends = [&](auto& next) { return next.after_pause || next.clause != term.clause; };
  return {rest.begin(), find_if(rest, ends)};
}

bool may_be_noun(const Term& term) {
  // One ideograph is only a piece of a word.
  return term.role == Role::kind ||
         (term.role == Role::word && term.text.size() > 2 && term.writing == Writing::letters);
}

const Kind* kind_named(std::string_view text, const Lexicon& lexicon) {
  const Reading reading(text, lexicon);
  const Term* head = head_noun(reading.terms);
  return head == nullptr ? nullptr : head->kind;
}

std::string english_category(std::string_view text, const Lexicon& lexicon) {
  const Kind* kind = kind_named(text, lexicon);
  return kind == nullptr ? "" : kind->name;
}

std::string category_in(std::string_view text, const Lexicon& lexicon) {
  const Reading reading(text, lexicon);
  const Term* head = head_noun(reading.terms);
  return head == nullptr ? "" : std::string(reading.written(*head, text));
}

std::string goal_name(std::string_view text, const Lexicon& lexicon) {
  const Kind* kind = whole_kind(Reading(text, lexicon).terms);
  return kind == nullptr ? std::string(text) : kind->name;
}

bool same_goal(std::string_view a, std::string_view b, const Lexicon& lexicon) {
  const Terms first = Reading(a, lexicon).terms;
  const Terms second = Reading(b, lexicon).terms;
  const Kind* one = whole_kind(first);
  const Kind* other = whole_kind(second);
  if (one || other) return one && other && related(*one, *other);
  // "Electric theremins" narrows "theremin".
  const auto [left, right] = std::mismatch(first.rbegin(), first.rend(), second.rbegin(),
                                           second.rend(), std::mem_fn(&Term::means_same));
  return left != first.rbegin() && (left == first.rend() || right == second.rend());
}

}  // namespace tine::shop
