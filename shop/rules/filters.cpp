// The words of a request that narrow its search: prices, shipping, ratings and stock.

#include <algorithm>
#include <utility>

#include "shop/amounts.hpp"
#include "shop/rules/grammar.hpp"
#include "shop/shipping_table.hpp"
#include "tine/phrases.hpp"
#include "tine/text.hpp"

namespace tine::shop::rules {
namespace {

/// Takes "to Germany", "to the United Kingdom" or 寄到德国.
std::string take_destination(std::string& text) {
  static const Pattern place(
      R"((?:\<to (?:the )?|[寄送运发][到往至])([a-z]+(?: [a-z]+){0,3}|\p{Han}{2,8}))");
  for (const Match& match : place.find_all(text)) {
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
  static const Pattern place(
      R"(\<(?:ship(?:s|ped|ping)?|deliver(?:y|ed)|postage|dut(?:y|ies)|tax(?:es)?|costs?|fees?) to (?:the )?)"
      R"((?!(?:me|us|my|our|you|it|them|here|home|be|get|see|buy|find|compare|ship)\>)(\p{L}{2,}(?: (?-i:\p{Lu})\p{L}+){0,3}))"
      R"(|^(?!.*\<compare\>).*\<to (?:the )?((?-i:\p{Lu})\p{L}+(?: (?-i:\p{Lu})\p{L}+){0,3})\W*$)"
      R"(|[寄运][到往至](?![我家这])(\p{Han}{2,8}?)(?=的|多少|要|\P{Han}|$))");
  const auto match = place.find(text);
  return match ? match->groups[1] + match->groups[2] + match->groups[3] : "";
}

}  // namespace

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
  static const Pattern upper_after(
      R"(^ *(?:(?:or (?:less|under)|budget|max(?:imum)?|tops)\>|(?:以内|以下|之内|左右|之间)的?))");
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

std::string take_budget_for(std::string& text) {
  static const Pattern all(
      R"(\<(?:for (?:everything|(?:them |it )?all(?: (?:of (?:them|it)|two|three|four|five))?|both|the (?:lot|whole \w+))|(?:in )?total|(?:al|all )?together|combined|in all)\>|总共|一共|加起来|合计|总(?=预算))");
  static const Pattern each(R"(\<(?:(?:for )?each|apiece|per item)\>|每[个件样款])");
  if (each.remove_from(text)) return "each";
  return all.remove_from(text) ? "all" : "";
}

Extras take_extras(std::string& text) {
  static const Pattern shipping(
      R"(\<(?:(?:with|including|incl\.?|plus|and|after|how much is(?: the)?|what(?:['’]s| is)(?: the)?|about) (?:free )?(?:shipping|delivery|postage)(?: (?:costs?|fees?))?(?: and (?:duty|duties|tax(?:es)?))?(?: (?:for|of|on)\>)?)"
      R"(|(?:what(?:['’]s| is) )?(?:the )?(?:landed|shipping|delivery) (?:costs?|prices?|fees?)(?: (?:for|of|on)\>)?|shipped|delivered|ship(?:s|ping)(?= to ))\>)"
      R"(|的?(?:(?:[含加算]上?|包括|包含)?(?:运费|邮费)(?:和关税)?|到手价)(?:是?多少钱?)?|(?=[寄运][到往至]))");
  static const Pattern evaluation(
      R"(^\W*(?:is|are)\>(?=.*\<(?:worth|good (?:deal|price|buy|value)|overpriced|expensive)\>)|\<(?:worth (?:it|buying|the money)|(?:an? )?good (?:deal|price|buy|value)|overpriced|evaluate|what do you think (?:of|about))\>|(?<!least |less |not )\<(?:too )?expensive(?=\W*$))"
      R"(|值得(?:买|入手)|值不值得?买?|划不划算|划算|怎么样|贵不贵|评价一下)");
  static const Pattern insight(
      R"(\<(?:(?:what(?:['’]s| is| are) )?(?:the |a )?(?:(?:typical|average|usual|normal) (?:prices?|costs?)|price (?:ranges?|bands?)|(?:leading|top|main) brands)(?: (?:of|for)\>)?|(?:usually|typically|normally) (?:costs?|(?:go|sell) for)|(?:costs? )?on average|what should i (?:expect to )?pay for)\>)"
      R"(|^\W*what do(?:es)?\>(?=.*\<(?:usually|typically|normally|on average)\>))"
      R"(|的?(?:(?:一般|通常|大概)(?:都?[是卖要])?(?:多少钱|什么价位?)|价格(?:区间|范围)|行情|有哪些品牌)(?:是?多少)?)");
  static const Pattern rating(
      R"((?:\<(?:with )?(?:an? )?(?:rat(?:ed|ing)(?: of)?(?: (?:at least|above|over))? ([1-5](?:\.\d)?)(?![\d.]\d)(?:\+| stars?)?|(?:at least )?([1-5](?:\.\d)?)\+?[ -]stars?)(?: (?:and up|or (?:more|better|higher|above)))?|(?:评分)?([1-5](?:\.\d)?) ?[星分]及?以上的?))");
  static const Pattern stock(
      R"(\<(?:(?:that |which )?(?:is |are )?in stock|available now)\>|(?:有货|现货)的?)");
  const std::string whole = text;
  Extras extras{.shipping = shipping.remove_from(text),
                .evaluation = evaluation.remove_from(text),
                .insight = insight.remove_from(text),
                .in_stock = stock.remove_from(text)};
  if (extras.shipping) extras.destination = take_destination(text);
  if (extras.shipping && extras.destination.empty()) extras.unknown_place = place_in(whole);
  if (const auto stars = rating.find(text)) {
    extras.min_rating = std::stod(stars->groups[1] + stars->groups[2] + stars->groups[3]);
    text.replace(stars->begin, stars->end - stars->begin, " ");
  }
  return extras;
}

}  // namespace tine::shop::rules
