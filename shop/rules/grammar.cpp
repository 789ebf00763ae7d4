#include "shop/rules/grammar.hpp"

#include "shop/market.hpp"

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
      std::string code = is_word ? country_code(name) : "";
      if (code.empty() || (size == 2 && name[1] >= 'a' && name != "uk")) continue;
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

/// Takes "on amazon or walmart" and "在 shopee 上" out of the text.
void take_platforms(std::string& text, const Texts& platforms, Request& request) {
  static const Pattern separator(R"(,|\<and\>|\<or\>|和|或)");
  for (auto places = wording("at_a_shop").find_all(text); const Match& match : reversed(places)) {
    const Texts names = separator.split(match.groups[1]);
    std::size_t taken = 0;
    for (; taken < names.size(); ++taken) {
      const auto known = std::ranges::find(platforms, fold(names[taken]), fold);
      if (known == platforms.end() && !wording("well_known_shop").occurs_in(names[taken])) break;
      add_once(request.platforms, known == platforms.end() ? fold(names[taken]) : *known);
    }
    if (taken == 0) continue;
    const std::string& last = names[taken - 1];
    const auto end = taken == names.size() ? match.end : text.find(last, match.begin) + last.size();
    text.replace(match.begin, end - match.begin, " ");
  }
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
    const auto end = i + 1 < amounts.size() ? std::max(amounts[i + 1].begin, amount.end) : npos;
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

Request parse_request(std::string_view words, const Texts& platforms, const Lexicon& lexicon,
                      const Texts& names) {
  Request request;
  std::string text = replace_all(to_plain_width(words), "’", "'");
  if (text.size() > max_request_bytes) return {.ignored = {text}};
  const bool is_comparison = wording("comparison").occurs_in(text);
  static_cast<Extras&>(request) = take_extras(text);
  if (!find_amounts(text).empty()) request.budget_for = take_budget_for(text);
  if (!take_price_bounds(text, request)) return {.ignored = {std::string(words)}};
  request.wants_cheaper = wording("alternative").remove_from(text);
  if (const auto maker = wording("only_a_maker").find(text)) text = "from " + maker->groups[1];
  take_platforms(text, platforms, request);
  request.cheapest = wording("cheapest").remove_from(text);
  request.asks = wording("verbs").remove_from(text) || request.wants_cheaper;
  wording("courtesies").remove_from(text);
  std::string bare = text;
  wording("beside_a_shop").remove_from(bare);
  if (const std::string* shop = find_in(platforms, squeeze(bare), squeeze)) {
    request.platforms.push_back(*shop);
    text.clear();
  }
  const std::vector<Match> unmet = wording("out_of_reach").find_all(text);
  wording("out_of_reach").remove_from(text);
  read_products(text, is_comparison, lexicon, names, request);
  for (const Match& wish : unmet) request.ignored.emplace_back(trim(wish.groups[0]));
  return request;
}

Texts possible_names(std::string_view words) {
  constexpr std::size_t max_pieces = 7;
  std::vector<std::size_t> starts{0};
  std::vector<std::size_t> ends;
  for (const Match& verb : wording("verbs").find_all(words, 3)) starts.push_back(verb.end);
  for (const Match& match : wording("after_a_name").find_all(words)) {
    if (ends.size() < max_pieces) starts.push_back(match.end);
    if (ends.size() < max_pieces || (match.groups[0].size() == 1 && match.groups[0] != ","))
      ends.push_back(match.begin);
  }
  ends.push_back(words.size());
  Texts phrases;
  for (std::size_t start : starts) {
    // "The" may be part of a title.
    const auto article = wording("before_a_name").find(words.substr(start));
    for (const std::size_t begin : {start + (article ? article->end : 0), start}) {
      for (const std::size_t end : ends) {
        const std::string phrase(trim(slice(words, begin, end)));
        if (split_words(phrase).size() > 1 && !contains(phrases, phrase) &&
            (begin != start || !article || article->end <= 1 || (end + 1 >= words.size())))
          phrases.push_back(phrase);
      }
    }
  }
  stable_sort(phrases, std::greater(), &std::string::size);
  // The shortest matter as much as the longest: they are the names in a list.
  if (phrases.size() > max_phrases)
    phrases.erase(phrases.begin() + max_phrases / 2, phrases.end() - max_phrases / 2);
  return phrases;
}

bool wants_forgetting(std::string_view words) {
  return wording("forget").occurs_in(words);
}

std::vector<int> parse_references(std::string_view words) {
  static const Texts ordinals = split_words(
      "first second third fourth fifth sixth seventh eighth ninth tenth 一二三四五六七八九十");
  std::vector<int> references;
  for (const Match& match : wording("card_pointer").find_all(to_plain_width(words))) {
    const auto word = fold(match.groups[1] + match.groups[2] + match.groups[3] + match.groups[4]);
    int place = static_cast<int>(std::ranges::find(ordinals, word) - ordinals.begin()) % 10 + 1;
    std::from_chars(word.data(), word.data() + word.size(), place);
    if (word == "last" || word == "最后") place = last_card;
    if (word.starts_with("cheap") || word == "最便宜") place = cheapest_card;
    references.push_back(place);
  }
  return references;
}

}  // namespace tine::shop::rules
