#include "shop/rules/grammar.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "shop/amounts.hpp"
#include "shop/catalog/words.hpp"
#include "tine/phrases.hpp"
#include "tine/text.hpp"

namespace tine::shop::rules {
namespace {

/// Takes "on amazon or walmart" and "在 shopee 上" out of the text.
void take_platforms(std::string& text, const std::vector<std::string>& platforms,
                    Request& request) {
  static const Pattern place(
      R"((?:\<(?:on|at|from|in|across|does)\>|在|从|(?<=compare )(?=.* prices\>)) *([a-z0-9_.-]*[a-z0-9](?: *(?:,|\<and\>|\<or\>|和|或) *[a-z0-9_.-]*[a-z0-9])*)(?: *[上里]面?的?)?)");
  static const Pattern separator(R"(,|\<and\>|\<or\>|和|或)");
  // A shop that the catalogue lacks is still a shop: its search fails, and the answer says so.
  static const Pattern well_known(
      R"(^(?:amazon|walmart|shein|lazada|shopee|ebay|etsy|temu|aliexpress|taobao|jd|costco|target)$)");
  for (auto places = place.find_all(text); const Match& match : std::views::reverse(places)) {
    const std::vector<std::string> names = separator.split(match.groups[1]);
    std::size_t taken = 0;
    for (; taken < names.size(); ++taken) {
      const auto known = std::ranges::find(platforms, fold(names[taken]), fold);
      if (known == platforms.end() && !well_known.occurs_in(names[taken])) break;
      const std::string name = known == platforms.end() ? fold(names[taken]) : *known;
      if (std::ranges::count(request.platforms, name) == 0) request.platforms.push_back(name);
    }
    if (taken == 0) continue;
    const std::string& last = names[taken - 1];
    const std::size_t end =
        taken == names.size() ? match.end : text.find(last, match.begin) + last.size();
    text.replace(match.begin, end - match.begin, " ");
  }
}

const Pattern& verbs() {
  static const Pattern pattern(
      R"(\<(?:compare(?: the)?(?: prices?)?(?: (?:for|of|on|between))?|(?:find|show|get|gimme|buy|recommend|suggest|(?<!my |an |the |your )(?:order|purchase)|^\W*(?:please )?(?:select|choose|pick|give|list))(?: me)?|(?<!do you )search(?: for)?)"
      R"(|^\W*(?:need|want|got|have|sell)(?= )|tell me about|i meant|i'?ll take|price check|(?<!-)(?-i:prices?)(?=\W*$)|^\W*what do(?:es)?(?=.* cost\W*$))"
      R"(|^\W*wh(?:at|ich)(?=.* (?:do|would) you (?:have|sell|recommend|suggest)\>)|what(?:'?s| is| are)(?= a good| some good| the best)|(?:do|would) you (?:recommend|suggest))"
      R"(|(?:i'?m |i am )?(?:lo[oc]k(?:ing?)?|searching|shopping|shop) for|(?:i'?m|i am|i was|^am) (?:look(?:ing)?|searching|trying|hoping|interested in|after|in need of|in the market for)(?: (?:to|for|at|buying|purchasing|getting)\>)?)"
      R"(|i(?:'?d| would| really| just)* (?:want|wanna|need|like)(?: to(?: know| see)?)?(?= )|how much(?: is| are| does| do)?|(?:wh(?:at|ere)(?:'?s| is| are) )?(?:(?:the|all|any|every) )*(?:best |available )?(?:prices?|offers?|deals?|listings?) (?:of|for|on))"
      R"(|where can i|(?:do|(?:(?:i was |just )?wondering )?(?:if|whether)) (?:you|u) (?:have|sell|carry|stock)|(?:which|what) (?:store|shop)s? (?:has|have|sells?)|who (?:has|sells))\>)"
      R"(|比较|对比|比一比|比价|查找|搜索|推荐|购买|想要|需要|有没有|(?:我?想|我?要)?(?:找|买|搜|查)|我要|看看|多少钱|的?(?:价格|价钱))");
  return pattern;
}

}  // namespace

Request parse_request(std::string_view words, const std::vector<std::string>& platforms,
                      const Lexicon& lexicon, const std::vector<std::string>& names) {
  static const Pattern comparison(R"(\<(?:compare|vs|versus)\>|比较|对比|比一比|哪个)");
  static const Pattern cheapest(
      R"(\<(?:(?:what|which|where)(?:'?s| is| are) (?:the )?)?(?:cheapest|cheaper|cheap|lowest[ -]priced?|least expensive)\>|(?:哪个|哪里|哪家)?[最更]?便宜(?:一?点)?的?|最低价的?)");
  static const Pattern alternative(
      R"(\<(?:(?:is there |are there )?(?:an? |any )?(?:cheaper|less expensive|budget) (?:alternatives?|substitutes?|replacements?|options?) (?:to|for|than)|(?:any|some)thing cheaper than)\>)"
      R"(|比(?=[^较比]+便宜)|的?(?:平替|替代品))");
  static const Pattern courtesies(
      R"(\<(?:this time|today|tonight|for now|actually|instead|(?:what|how) about|please|pl[sz]|asap|good (?:morning|afternoon|evening)(?=[,.!])|(?:do you think )?(?:can|could|would) you|do you think you can|help me|(?:many )?(?:thanks|thank you)(?: (?:in advance|a lot|so much|very much|for (?:your|the) help))*)"
      R"(|hi|hello|hey|cheers|(?:across|in|from) (?:all )?(?:the )?(?:shops|stores|platforms)|costs?(?=\W*$))\>|这次|今天|那么|请问|请|帮我|给我|麻烦|你好|谢谢|一下|我(?= )|[吗呢吧](?=\W*$))");
  // A search can ask for a size, but not for one above or below it. It orders only by lowest price.
  static const Pattern out_of_reach(
      R"(\<(?:(?:no |not )?(?:[a-z]+er|more|less) than|at (?:least|most)|up to|over|under|above|below) \d[\d.]* ?(?:[a-z]+|"))"
      R"(|\<(?:or (?:bigger|larger|smaller|longer|shorter|more|less)|most expensive|(?:best|top|highest)[ -]rated)\>|(?:^ *|(?<=the ))top \d\d?(?= ))");
  static const Pattern beside_a_shop(R"(\<(?:and|only|just|now|then)\>)");
  Request request;
  std::string text = replace_all(to_plain_width(words), "’", "'");
  if (text.size() > max_request_bytes) return {.ignored = {text}};
  const bool is_comparison = comparison.occurs_in(text);
  static_cast<Extras&>(request) = take_extras(text);
  if (!find_amounts(text).empty()) request.budget_for = take_budget_for(text);
  if (!take_price_bounds(text, request)) return {.ignored = {std::string(words)}};
  request.wants_alternative = alternative.remove_from(text);
  take_platforms(text, platforms, request);
  request.cheapest = cheapest.remove_from(text);
  request.asks = verbs().remove_from(text) || request.wants_alternative;
  courtesies.remove_from(text);
  std::string bare = text;
  beside_a_shop.remove_from(bare);
  if (const auto shop = std::ranges::find(platforms, squeeze(bare), squeeze);
      shop != platforms.end()) {
    request.platforms.push_back(*shop);
    text.clear();
  }
  const std::vector<Match> unmet = out_of_reach.find_all(text);
  out_of_reach.remove_from(text);
  read_products(text, is_comparison, lexicon, names, request);
  for (const Match& wish : unmet) request.ignored.emplace_back(trim(wish.groups[0]));
  return request;
}

std::vector<std::string> possible_names(std::string_view words) {
  static const Pattern lead(
      R"(^(?:\W*(?:the|an?|some|me|for|cheapest|is)(?= ))*\W*?(?=[\w(\[【"]))");
  static const Pattern cut(
      R"([,;、]|[.?!。](?= |$)| (?:and|or|vs|versus|under|below|on|at|from|for|with|in|please|that|which)(?= )|[和与跟])");
  constexpr std::size_t max_pieces = 7;
  std::vector<std::size_t> starts{0};
  std::vector<std::size_t> ends;
  for (const Match& verb : verbs().find_all(words, 3)) starts.push_back(verb.end);
  for (const Match& match : cut.find_all(words)) {
    if (ends.size() < max_pieces) starts.push_back(match.end);
    if (ends.size() < max_pieces || (match.groups[0].size() == 1 && match.groups[0] != ","))
      ends.push_back(match.begin);
  }
  ends.push_back(words.size());
  std::vector<std::string> phrases;
  for (std::size_t start : starts) {
    // "The" may be part of a title.
    const auto article = lead.find(words.substr(start));
    for (const std::size_t begin : {start + (article ? article->end : 0), start}) {
      for (const std::size_t end : ends) {
        const std::string phrase(trim(words.substr(begin, end - std::min(begin, end))));
        if (split_words(phrase).size() > 1 && std::ranges::count(phrases, phrase) == 0 &&
            (begin != start || !article || article->end <= 1 || (end + 1 >= words.size())))
          phrases.push_back(phrase);
      }
    }
  }
  std::ranges::stable_sort(phrases, std::greater(), &std::string::size);
  // The shortest matter as much as the longest: they are the names in a list.
  if (phrases.size() > max_phrases)
    phrases.erase(phrases.begin() + max_phrases / 2, phrases.end() - max_phrases / 2);
  return phrases;
}

bool wants_forgetting(std::string_view words) {
  static const Pattern verb(
      R"(^\W*(?:(?:please|can you|could you) )*forget (?:that|my|about my|what i)\>|^\W*[请你]*(?:忘掉|忘记)我?)");
  return verb.occurs_in(words);
}

std::vector<int> parse_references(std::string_view words) {
  static const std::vector<std::string> ordinals = split_words(
      "first second third fourth fifth sixth seventh eighth ninth tenth 一二三四五六七八九十");
  static const Pattern pointer(
      R"(\<(first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|last|cheapest|cheaper|\d{1,3}(?=st|nd|rd|th))(?:st|nd|rd|th)?(?: (?:one|item|offer|option|card|result)\>(?! (?:for|of|on) (?!(?:it|them|th(?:at|is|ese|ose))\>))|(?=,| and | or | with |\W*$)))"
      R"(|(?:^\W*|about |me )(?:number |no\. ?|#)(\d{1,3})\W*$|第([一二三四五六七八九十]|\d{1,3})[个款件项]|(最后|最便宜)的?(?:那|一)[个款件])");
  std::vector<int> references;
  for (const Match& match : pointer.find_all(to_plain_width(words))) {
    const std::string word =
        fold(match.groups[1] + match.groups[2] + match.groups[3] + match.groups[4]);
    int place = static_cast<int>(std::ranges::find(ordinals, word) - ordinals.begin()) % 10 + 1;
    std::from_chars(word.data(), word.data() + word.size(), place);
    if (word == "last" || word == "最后") place = last_card;
    if (word.starts_with("cheap") || word == "最便宜") place = cheapest_card;
    references.push_back(place);
  }
  return references;
}

}  // namespace tine::shop::rules
