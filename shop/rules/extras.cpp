#include "shop/rules/grammar.hpp"
#include "shop/shipping_table.hpp"
#include "tine/phrases.hpp"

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
      R"(\<(?:(?:what(?:['’]s| is| are) )?(?:the |a )?(?:(?:typical|average|usual|normal) (?:prices?|costs?)|price (?:ranges?|bands?)|(?:leading|top|main) brands)(?: (?:of|for)\>)?|(?:usually|typically|normally) cost)\>)"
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
