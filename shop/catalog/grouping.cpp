#include "shop/catalog/catalog.hpp"

namespace tine::shop {
namespace {

// Logs of odds.
constexpr float same = 20;
constexpr float apart = -20;
constexpr float alike = -0.45F;
constexpr float unlike = -3;

std::string condition_of(const Entry& offer) {
  const Term* stated = find_in(offer.profile.terms, Role::condition, &Term::role);
  return stated == nullptr ? offer.item.condition : stated->text;
}

/// "2-Pack" multiplies a product, where "200 Pack" only says what is in the box.
double pack_of(const Entry& offer) {
  constexpr double max_multipack = 12;
  const Term* count =
      first_that(offer.profile.terms, [](auto& term) { return term.text.starts_with("count="); });
  return count == nullptr || count->amount > max_multipack ? 1 : count->amount;
}

/// Whether `b` has a code of `a`, or many of its words. Most pairs end at this cheap test.
bool resembles(const Entry& a, const Entry& b) {
  float balance = 0;
  for (std::size_t at = 0; at < a.rarities.size(); ++at) {
    const std::string_view text = a.profile.text_of(a.profile.words[at]).substr(0, 6);
    const bool is_shared = contains(b.profile.letters, text);
    if (is_shared && text.size() > 3 && has_digit(text)) return true;
    balance += a.rarities[at] * (is_shared ? 4.0F : -1.0F);
  }
  return balance > 0;
}

/// A product and what is made for it, or a part of it that costs a fraction.
bool are_whole_and_part(const Comparison& comparison) {
  constexpr float eightfold = 2.08F;
  const auto& [a, b] = std::tie(comparison.first.profile, comparison.second.profile);
  const bool is_for_it = comparison.has_any(Bond::other_use) && a.kind != b.kind &&
                         !(comparison.is_made_for ? a : b).is_accessory();
  return !comparison.has_any(Bond::model, Bond::last_word) &&
         (is_for_it || comparison[Bond::other_price] > eightfold);
}

/// How many of the words before its first pause the other side lacks.
auto lacked(const Comparison::Side& side) {
  const auto& words = side.profile.words;
  const auto pause = std::ranges::find(words | std::views::drop(1), Gap::pause, &Word::gap);
  return std::count(side.met.begin(), side.met.begin() + (pause - words.begin()), 0.0F);
}

/// With no code to tie them: two kinds of thing, one title with words of its name exchanged, or
/// a model and a title that names none.
bool are_siblings(const Comparison& comparison) {
  const auto& [a, b] = std::tie(comparison.first, comparison.second);
  using enum Trace;
  const auto renames = [](auto& side) { return side.has_any(lacks_name_word, lacks_kind); };
  const bool redescribes =
      a[lacks_attribute] + b[lacks_attribute] > 0 && !comparison.has_any(Bond::codes);
  const bool is_exchanged =
      lacked(a) == lacked(b) && renames(a) + renames(b) + redescribes >= 2 &&
      (lacked(a) == 1 || (lacked(a) == 2 && a.telling.size() + b.telling.size() == 4));
  const bool names_none = a.profile.naming_terms().empty() != b.profile.naming_terms().empty();
  return !comparison.is_tied() && (comparison.has_any(Bond::other_kind) || is_exchanged ||
                                   (names_none && a[has_key] + b[has_key] > 0));
}

}  // namespace

float likeness(const Entry& a, const Entry& b, const Index& index, const Weights& weights,
               std::vector<std::vector<float>>* inputs) {
  // Shops sell used goods and multipacks under the single item's number.
  if (condition_of(a) != condition_of(b)) return apart;
  if (!a.item.gtin.empty() && a.item.gtin == b.item.gtin)
    return pack_of(a) == pack_of(b) ? same : apart;
  if (!a.item.size.empty() && !b.item.size.empty() && squeeze(a.item.size) != squeeze(b.item.size))
    return apart;
  if (a.profile.letters == b.profile.letters) return same;
  if (!resembles(a, b) && !resembles(b, a) && a.summary.empty() && b.summary.empty()) return apart;
  const Comparison comparison(a, b, index);
  if (!comparison.contradiction.empty() || are_whole_and_part(comparison) ||
      are_siblings(comparison) ||
      (pack_of(a) != pack_of(b) &&
       comparison[Bond::model] + comparison[Bond::last_word] * comparison[Bond::key] == 0))
    return apart;
  const std::vector both{comparison.inputs(), comparison.inputs(true)};
  if (inputs != nullptr) *inputs = both;
  return (weights.pair(both[0]) + weights.pair(both[1])) / 2;
}

Groups group_offers(Items offers, const Index& index, const std::map<std::string, int>& found_as,
                    const Weights& weights) {
  std::vector<std::vector<Entry>> products;
  for (Item& item : offers) {
    Entry offer(std::move(item), index);
    const int* name = value_at(found_as, offer.item.id);
    // One member must vouch for it and none object, or a title with no capacity would join two.
    auto product = find_if(products, [&](const std::vector<Entry>& members) {
      float best = unlike;
      for (const Entry& member : members) {
        const float score = likeness(offer, member, index, weights);
        if (score < unlike) return false;
        const int* other = value_at(found_as, member.item.id);
        best = std::max(best, name && other && *name == *other ? same : score);
      }
      return best > alike;
    });
    (product == products.end() ? products.emplace_back() : *product).push_back(std::move(offer));
  }
  Groups groups = mapped(products, [](auto& members) { return mapped(members, &Entry::item); });
  for (Group& group : groups) sort_by_price(group);
  return groups;
}

}  // namespace tine::shop
