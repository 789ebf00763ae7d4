#include <algorithm>
#include <utility>

#include "shop/amounts.hpp"
#include "shop/rules/grammar.hpp"
#include "tine/phrases.hpp"
#include "tine/text.hpp"

namespace tine::shop::rules {

bool take_price_bounds(std::string& text, PriceBounds& bounds) {
  static const Pattern between(R"(\<(between \S+) and (?=\p{Sc}?\d))");
  static const Pattern upper_before(
      R"((?:\<(?:(?:with|on) an? |my |(?:and )?(?:the )?price )?(?:under|below|within|up to|at most)"
      R"(|(?:less|lower|cheaper) than|max(?:imum)?|budget(?: is| of| to)?|for|around|about))"
      R"(|\<(?:that |which )?(?:is |are )?(?:[a-z]+n['’]?t|not|no|nothing|never)(?: [a-z]+){0,3}?)"
      R"( (?:over|above|more than|exceed(?:ing)?))"
      R"(|(?:我的)?预算(?:改成|改为|只有)?[是为在]?|(?:[不别][要能得想可以]*(?:超过|高于)|低于|不到|最多))[ :]*$)");
  static const Pattern lower_before(
      R"((?:\<(?:over|above|more than|at least|between|from|(?:no|not) (?:less than|under|below)))"
      R"(|超过|高于|至少|不低于) *$)");
  static const Pattern upper_after(R"(^ *(?:or less\>|budget\>|(?:以内|以下|之内|左右|之间)的?))");
  static const Pattern lower_after(R"(^ *(?:or more\>|以上的?))");
  static const Pattern range_after(R"(^(?: ?[-–~到至] ?| to )$)");

  if (const auto range = between.find(text)) {
    text.replace(range->begin, range->end - range->begin, range->groups[1] + " to ");
  }
  const std::string whole = text;
  const std::vector<Amount> amounts = find_users_amounts(whole);
  for (std::size_t i = amounts.size(); i-- > 0;) {
    const Amount& amount = amounts[i];
    const std::size_t start = i > 0 ? std::min(amounts[i - 1].end, amount.begin) : 0;
    const std::size_t end =
        i + 1 < amounts.size() ? std::max(amounts[i + 1].begin, amount.end) : whole.size();
    const auto before = std::string_view(whole).substr(start, amount.begin - start);
    const auto after = std::string_view(whole).substr(amount.end, end - amount.end);
    const auto opens_range = i + 1 < amounts.size() ? range_after.find(after) : std::nullopt;
    // The longer cue holds the negation: "not over" against "over".
    const auto upper_cue = upper_before.find(before);
    const auto lower_cue = lower_before.find(before);
    const bool is_floor = lower_cue && (!upper_cue || lower_cue->begin < upper_cue->begin);
    const auto& cue = is_floor ? lower_cue : upper_cue;
    const auto lower_tail = opens_range ? opens_range : lower_after.find(after);
    const auto tail = lower_tail ? lower_tail : upper_after.find(after);
    // "a case for 13 inch laptops" and "2.45 GHz" hold no budget.
    const bool vague = !tail && (!cue || trim(cue->groups[0]) == "for");
    const bool closes_range = i > 0 && range_after.occurs_in(before);
    if (amount.mark.empty() && vague && !closes_range) continue;

    auto& bound = lower_tail || is_floor ? bounds.min_price : bounds.max_price;
    if (std::exchange(bound, amount.value)) return false;
    if (amount.mark != "$" && amount.mark != "¥") {
      bounds.currency = currency_code(amount.mark).value_or(bounds.currency);
    }
    const std::size_t from = cue ? start + cue->begin : amount.begin;
    text.replace(from, amount.end + (tail ? tail->end : 0) - from, 1, ' ');
  }
  return true;
}

}  // namespace tine::shop::rules
