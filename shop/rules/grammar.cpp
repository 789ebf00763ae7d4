#include "shop/rules/grammar.hpp"

namespace tine::shop::rules {
namespace {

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
    const std::size_t end =
        taken == names.size() ? match.end : text.find(last, match.begin) + last.size();
    text.replace(match.begin, end - match.begin, " ");
  }
}

}  // namespace

Request parse_request(std::string_view words, const Texts& platforms, const Lexicon& lexicon,
                      const Texts& names) {
  Request request;
  std::string text = replace_all(to_plain_width(words), "’", "'");
  if (text.size() > max_request_bytes) return {.ignored = {text}};
  const bool is_comparison = wording("comparison").occurs_in(text);
  static_cast<Extras&>(request) = take_extras(text);
  if (!find_amounts(text).empty()) request.budget_for = take_budget_for(text);
  if (!take_price_bounds(text, request)) return {.ignored = {std::string(words)}};
  request.wants_alternative = wording("alternative").remove_from(text);
  if (const auto maker = wording("only_a_maker").find(text)) text = "from " + maker->groups[1];
  take_platforms(text, platforms, request);
  request.cheapest = wording("cheapest").remove_from(text);
  request.asks = wording("verbs").remove_from(text) || request.wants_alternative;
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
        const std::string phrase(trim(words.substr(begin, end - std::min(begin, end))));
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
