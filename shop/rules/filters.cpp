// The words of a request that narrow its search: prices, shipping, ratings and stock.

#include "shop/amounts.hpp"
#include "shop/market.hpp"
#include "shop/rules/grammar.hpp"

namespace tine::shop::rules {
namespace {

/// Takes "to Germany", "to the United Kingdom" or 寄到德国.
std::string take_destination(std::string& text) {
  for (const Match& match : wording("destination").find_all(text)) {
    const std::string& words = match.groups[1];
    for (std::size_t size = words.size(); size >= 2; --size) {
      const std::string name = words.substr(0, size);
      // A code counts only in capitals: "to me" is not Montenegro.
      const bool is_word = size == words.size() || words[size] == ' ' ||
                           static_cast<unsigned char>(words[size]) >= 0xC0;
      std::string code =
          is_word && (size > 2 || name[1] < 'a' || name == "uk") ? country_code(name) : "";
      if (code.empty()) continue;
      text.replace(match.begin, match.end - match.begin - (words.size() - size), " ");
      return code;
    }
  }
  return "";
}

/// What follows "shipped to" or 寄到, or a name after a last "to". "To me" names no place.
std::string place_in(const std::string& text) {
  const auto match = wording("any_place").find(text);
  return match ? match->groups[1] + match->groups[2] + match->groups[3] : "";
}

}  // namespace

bool take_price_bounds(std::string& text, PriceBounds& bounds) {
  static const Pattern between(R"(\<(between \S+) and (?=\p{Sc}?\d))");
  static const Pattern lower_after(R"(^ *(?:or more\>|以上的?))");
  static const Pattern range_after(R"(^(?: ?[-–~到至] ?| to )$)");

  if (const auto range = between.find(text))
    text.replace(range->begin, range->end - range->begin, range->groups[1] + " to ");
  const std::string whole = text;
  const std::vector<Amount> amounts = find_users_amounts(whole);
  for (std::size_t i = amounts.size(); i-- > 0;) {
    const Amount& amount = amounts[i];
    const std::size_t start = i > 0 ? std::min(amounts[i - 1].end, amount.begin) : 0;
    const std::size_t end =
        i + 1 < amounts.size() ? std::max(amounts[i + 1].begin, amount.end) : whole.size();
    const auto before = slice(whole, start, amount.begin);
    const auto after = slice(whole, amount.end, end);
    const auto opens_range = i + 1 < amounts.size() ? range_after.find(after) : std::nullopt;
    // The longer cue holds the negation: "not over" against "over".
    const auto upper_cue = wording("upper_before").find(before);
    const auto lower_cue = wording("lower_before").find(before);
    const bool is_floor = lower_cue && (!upper_cue || lower_cue->begin < upper_cue->begin);
    const auto& cue = is_floor ? lower_cue : upper_cue;
    const auto lower_tail = opens_range ? opens_range : lower_after.find(after);
    const auto tail = lower_tail ? lower_tail : wording("upper_after").find(after);
    // "a case for 13 inch laptops" and "2.45 GHz" hold no budget.
    const bool vague = !tail && (!cue || trim(cue->groups[0]) == "for");
    const bool closes_range = i > 0 && range_after.occurs_in(before);
    if (amount.mark.empty() && vague && !closes_range) continue;

    auto& bound = lower_tail || is_floor ? bounds.min_price : bounds.max_price;
    if (std::exchange(bound, amount.value)) return false;
    if (amount.mark != "$" && amount.mark != "¥")
      bounds.currency = currency_code(amount.mark).value_or(bounds.currency);
    const std::size_t from = cue ? start + cue->begin : amount.begin;
    text.replace(from, amount.end + (tail ? tail->end : 0) - from, 1, ' ');
  }
  return true;
}

std::string take_budget_for(std::string& text) {
  if (wording("budget_for_each").remove_from(text)) return "each";
  return wording("budget_for_all").remove_from(text) ? "all" : "";
}

Extras take_extras(std::string& text) {
  const std::string whole = text;
  Extras extras{.shipping = wording("shipping").remove_from(text),
                .evaluation = wording("evaluation").remove_from(text),
                .insight = wording("insight").remove_from(text),
                .in_stock = wording("in_stock").remove_from(text)};
  if (extras.shipping) extras.destination = take_destination(text);
  if (extras.shipping && extras.destination.empty()) extras.unknown_place = place_in(whole);
  if (const auto stars = wording("rating").find(text)) {
    extras.min_rating = std::stod(stars->groups[1] + stars->groups[2] + stars->groups[3]);
    text.replace(stars->begin, stars->end - stars->begin, " ");
  }
  return extras;
}

}  // namespace tine::shop::rules
