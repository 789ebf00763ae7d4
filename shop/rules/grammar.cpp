#include "shop/rules/grammar.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

#include <fmt/format.h>

#include "memory/phrases.hpp"
#include "protocols/text.hpp"
#include "shop/amounts.hpp"
#include "shop/catalog/vocabulary.hpp"
#include "shop/catalog/words.hpp"
#include "shop/constraints/traits.hpp"
#include "shop/pattern.hpp"
#include "shop/rules/description.hpp"

namespace tine::shop::rules {
namespace {

/// In words, with each run of letters or digits as one.
constexpr std::size_t longest_model_name = 8;

/// Takes "on amazon or walmart" and "在 shopee 上" out of the text.
void take_platforms(std::string& text, const std::vector<std::string>& platforms,
                    Request& request) {
  static const Pattern place(
      R"((?:\<(?:on|at|from|in|across)\>|在|从|(?<=compare )(?=.* prices\>)) *([a-z0-9_.-]*[a-z0-9](?: *(?:,|\<and\>|\<or\>|和|或) *[a-z0-9_.-]*[a-z0-9])*)(?: *[上里]面?的?)?)");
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

/// Takes the words that ask for a search out of the text. True if there were any.
bool take_verbs(std::string& text) {
  static const Pattern verbs(
      R"(\<(?:compare(?: the)?(?: prices?)?(?: (?:for|of|on|between))?|(?:find|show|get|buy|recommend|suggest|order|purchase|^\W*(?:please )?(?:select|choose|pick|give))(?: me)?|search(?: for)?|(?:i['’]?m |i am )?(?:lo[oc]k(?:ing)?|searching|shopping|shop) for|(?:i['’]?m|i am|i was|^am) (?:look(?:ing)?|searching|trying|hoping|interested in|in need of|in the market for)(?: (?:to|for|at|buying|purchasing|getting)\>)?|i(?:['’]?d| would| really| just)* (?:want|wanna|need|like)(?: to)?(?= )|how much (?:is|are|does|do)|(?:what(?:['’]s| is| are) )?(?:the )?(?:best )?prices? (?:of|for|on)|where can i|do you (?:have|sell))\>)"
      R"(|比较|对比|比一比|比价|查找|搜索|推荐|购买|想要|需要|有没有|(?:我?想|我?要)?(?:找|买|搜|查)|我要|看看|多少钱|的?(?:价格|价钱))");
  static const Pattern courtesies(
      R"(\<(?:this time|today|tonight|for now|actually|instead|(?:what|how) about|please|(?:do you think )?(?:can|could) you|do you think you can|help me|thanks|thank you|hi|hello|hey|across (?:all )?(?:shops|stores|platforms)|costs?(?=\W*$))\>|这次|今天|那么|请问|请|帮我|给我|麻烦|你好|谢谢|一下|我(?= )|[吗呢吧](?=\W*$))");
  const bool asks = verbs.remove_from(text);
  courtesies.remove_from(text);
  return asks;
}

std::string tidy(std::string phrase) {
  static const Pattern edges(
      R"(^(?:[\s,.?!:;。]|(?:the|an?|some|any|me|for|of|with)(?= )|的|一?[个款台部只双副件些])+|(?:[\s,.?!:;。的]|\<(?:for|with|and)\>)+$)");
  static const Pattern spaces(R"(\s+)");
  edges.remove_from(phrase);
  return fmt::format("{}", fmt::join(spaces.split(phrase), " "));
}

/// A word of letters and digits (XM5, HL-4570CDW), or a number after a name (iPhone 14).
bool names_a_model(std::string phrase) {
  static const Pattern measures(
      R"(\<(?:\d[\d.x]*[ -]?(?:[kmgt]b|k|p|d|[cm]m|m|ft|feet|foot|in|inch|inches|oz|fl|ounces?|lbs?|pounds?|k?g|ml|l|w|v|mah|[kmg]?hz|packs?|pcs?|pieces?|count|ports?|years?)|(?:size|pack of|set of|of|number|for|with|and|an?(?= )|cat|usb|ddr)[ -]?\d[\d.]*[a-z]?|mp[34]|a[345])\>)");
  static const Pattern code(
      R"([a-z]-?\d|\d{3}-?[a-z]|(?-i:[A-Z])[a-z]* \d+\>|(?:[a-z]{3} |^\p{Han}{2} ?)\d{1,4}(?: ?(?:pro|max|plus|mini|ultra))*$)");
  measures.remove_from(phrase);
  return code.occurs_in(trim(phrase));
}

/// The brand and model alone, out of "which store has the Korvo K2 in stock".
std::string model_in(const std::string& phrase) {
  static const Pattern other_words(
      R"(\<(?:the|an?|i|am|is|are|was|it|its|has|have|do|does|to|of|for|in|on|at|than|that|which|what)"
      R"(|who|where|how|much|know|about|sells?|costs?|prices?|stores?|shops?|available|stock|deals?)"
      R"(|best|good|today|now|there|any|if|me|my)(?= |$)|[,?!]|(?<!^|^.)\p{Han}|^\p{Han}{3,})");
  const std::vector<std::string> pieces = other_words.split(phrase);
  const auto named = std::ranges::find_if(pieces, names_a_model);
  return named == pieces.end() ? "" : tidy(*named);
}

Sought read_phrase(const std::string& phrase, bool is_compared) {
  static const Pattern proper_name(R"(.(?-i:[A-Z])|^(?-i:[A-Z])\S* \S)");
  Sought sought{.phrase = phrase, .category = category_in(phrase)};
  // The category is part of the name where the model follows it, as in "Nimbo Watch 9".
  static const Pattern model_follows(R"(^ (?:\S*\d|(?-i:[A-Z])))");
  std::string name = phrase;
  const std::size_t at = sought.category.empty() ? std::string::npos : name.rfind(sought.category);
  if (at != std::string::npos &&
      (at == 0 || !model_follows.occurs_in(name.substr(at + sought.category.size())))) {
    name.replace(at, sought.category.size(), 1, ' ');
  }
  name = tidy(name);
  if (names_a_model(name)) sought.target_name = model_in(name);
  if (sought.target_name.empty() && is_compared && proper_name.occurs_in(name)) {
    sought.target_name = name;
  }
  return sought;
}

/// "any in metal", 有蓝色的: a wish about the last search, with no product of its own.
bool names_no_product(std::string_view phrase) {
  static const Pattern fillers(
      R"(\<(?:any(?:thing)?|some(?:thing)?|ones?|in|it|them|is|are|there|be|must|only|made|make|raise|lower|increase|change|set|like|would|this|that|d|of|from|to|has|have|or|and|but|the|an?|i|my|me|now|then|ok|just|preferably|prefer|want|need|with|colou?r|something|do|you|got)\>)"
      R"(|有|的|吗|呢|那|换成|改成|提高|降低|把|还是|必须|一定|只|要|是|最好|[^\p{L}\p{N}])");
  std::string rest = memory::normalised(phrase);
  for (auto hits = find_traits(rest); const TraitHit& hit : std::views::reverse(hits)) {
    rest.replace(hit.begin, hit.end - hit.begin, 1, ' ');
  }
  return category_in(phrase).empty() && fillers.split(rest).empty();
}

bool stands_alone(const Sought& sought) {
  return !sought.target_name.empty() || !sought.category.empty();
}

/// "A, B and C" is a list, but "black and white printer" is one thing.
std::vector<Sought> read_list(const std::string& text, bool is_comparison, bool is_evaluated) {
  static const Pattern separator(
      R"([,;、]|\<(?:and|or|vs|versus|against)\>\.?|和|与|跟|以及|还是|或者)");
  static const Pattern compared_with(R"( (?:with|to) )");
  std::vector<std::string> parts = separator.split(text);
  if (parts.size() == 1 && is_comparison) parts = compared_with.split(text);
  std::vector<Sought> list;
  for (const std::string& part : parts) {
    std::string phrase = tidy(part);
    // In "the Nimbo 14 and 14 Pro", the second is a Nimbo too.
    static const Pattern bare_number(R"(^\d+(?: (?:pro|max|plus|mini|ultra))*$)");
    if (!list.empty() && bare_number.occurs_in(phrase)) {
      const std::string& earlier = list.back().target_name;
      phrase.insert(0, earlier.substr(0, earlier.find_first_of("0123456789")));
    }
    if (!phrase.empty()) list.push_back(read_phrase(phrase, is_comparison || is_evaluated));
  }
  const auto is_named = [](const Sought& sought) { return !sought.target_name.empty(); };
  const bool is_list =
      (is_comparison && (parts.size() > 2 || std::ranges::any_of(list, is_named))) ||
      std::ranges::all_of(list, stands_alone);
  return is_list ? list : std::vector{read_phrase(tidy(text), false)};
}

}  // namespace

Request parse_request(std::string_view words, const std::vector<std::string>& platforms) {
  static const Pattern comparison(R"(\<(?:compare|vs|versus)\>|比较|对比|比一比|哪个)");
  static const Pattern cheapest(
      R"(\<(?:(?:what|which|where)(?:['’]s| is| are) (?:the )?)?(?:cheapest|cheaper|cheap|lowest[ -]priced?|least expensive)\>|(?:哪个|哪里|哪家)?[最更]?便宜(?:一?点)?的?|最低价的?)");
  Request request;
  std::string text = to_plain_width(words);
  const bool is_comparison = comparison.occurs_in(text);
  request.extras = take_extras(text);
  if (!find_amounts(text).empty()) request.budget_for = take_budget_for(text);
  if (!take_price_bounds(text, request)) return {};
  static const Pattern alternative(
      R"(\<(?:(?:is there |are there )?(?:an? |any )?(?:cheaper|less expensive|budget) (?:alternatives?|substitutes?|replacements?|options?) (?:to|for|than)|(?:any|some)thing cheaper than)\>)"
      R"(|比(?=[^较比]+便宜)|的?(?:平替|替代品))");
  request.wants_alternative = alternative.remove_from(text);
  take_platforms(text, platforms, request);
  request.cheapest = cheapest.remove_from(text);
  request.asks = take_verbs(text) || request.wants_alternative;
  const bool asks = request.asks || request.extras.insight || request.cheapest ||
                    request.max_price || request.min_price;

  std::string products;
  for (const std::string_view clause : memory::clauses(text)) {
    if (!names_no_product(clause)) products += clause;
  }
  request.sought = read_list(tidy(products), is_comparison,
                             request.extras.evaluation || request.wants_alternative);
  // A named product stays one, however many words surround it.
  const auto is_named = [](const Sought& sought) {
    static const Pattern option(R"(\<(?:colou?r|style|size|pattern|flavor|scent)\>)");
    return !sought.target_name.empty() &&
           split_words(sought.target_name).size() <= longest_model_name &&
           !option.occurs_in(sought.phrase);
  };
  if (!is_comparison && std::ranges::none_of(request.sought, is_named)) {
    if (auto described = read_description(tidy(products))) request.sought = {std::move(*described)};
  }
  // With no verb, only a short phrase that plainly names a product is a request.
  constexpr std::size_t longest_bare_phrase = 12;
  const auto is_plain = [](const Sought& sought) {
    return stands_alone(sought) && split_words(sought.phrase).size() <= longest_bare_phrase;
  };
  if (!asks && !std::ranges::all_of(request.sought, is_plain)) request.sought.clear();
  return request;
}

bool wants_forgetting(std::string_view words) {
  static const Pattern verb(
      R"(^\W*(?:(?:please|can you|could you) )*forget (?:that|my|about my|what i)\>|^\W*[请你]*(?:忘掉|忘记)我?)");
  return verb.occurs_in(words);
}

std::vector<Reference> parse_references(std::string_view words) {
  static constexpr std::array<std::array<std::string_view, 2>, 10> ordinals{{{"first", "一"},
                                                                             {"second", "二"},
                                                                             {"third", "三"},
                                                                             {"fourth", "四"},
                                                                             {"fifth", "五"},
                                                                             {"sixth", "六"},
                                                                             {"seventh", "七"},
                                                                             {"eighth", "八"},
                                                                             {"ninth", "九"},
                                                                             {"tenth", "十"}}};
  static const Pattern pointer(
      R"(\<(first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|last|cheapest|cheaper|\d{1,3}(?=st|nd|rd|th))(?:st|nd|rd|th)?(?: (?:one|item|offer|option|card|result)\>|(?=,| and | or | with |\W*$)))"
      R"(|(?:^\W*|about |me )(?:number |no\. ?|#)(\d{1,3})\W*$|第([一二三四五六七八九十]|\d{1,3})[个款件项]|(最后|最便宜)的?(?:那|一)[个款件])");
  const auto read = [](const Match& match) {
    const std::string word =
        fold(match.groups[1] + match.groups[2] + match.groups[3] + match.groups[4]);
    if (word == "last" || word == "最后") return Reference{Reference::Kind::last};
    if (word.starts_with("cheap") || word == "最便宜") return Reference{Reference::Kind::cheapest};
    const auto* spelt = std::ranges::find_if(
        ordinals, [&](const auto& pair) { return word == pair[0] || word == pair[1]; });
    Reference reference{.position = static_cast<std::size_t>(spelt - ordinals.begin()) + 1};
    if (spelt == ordinals.end()) {
      std::from_chars(word.data(), word.data() + word.size(), reference.position);
    }
    return reference;
  };
  std::vector<Reference> references;
  std::ranges::transform(pointer.find_all(to_plain_width(words)), std::back_inserter(references),
                         read);
  return references;
}

}  // namespace tine::shop::rules
