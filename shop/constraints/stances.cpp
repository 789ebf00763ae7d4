#include "shop/constraints/stances.hpp"

#include <algorithm>
#include <ranges>

#include "memory/phrases.hpp"
#include "protocols/text.hpp"
#include "shop/catalog/vocabulary.hpp"
#include "shop/pattern.hpp"

namespace tine::shop {
namespace {

/// The words before a trait that say how the user feels about it. The groups are those of `Cue`.
const Pattern& cues() {
  static const Pattern pattern(
      R"((\<(?:(?:don'?t|do not|no longer) (?:mind|hate|dislike)|fine with|ok(?:ay)? with)\>|不介意|不再?讨厌))"
      R"(|(\<(?:(?:rather|prefer|preferably) (?:not|no)(?: have)?|not (?:keen on|a fan of|into))"
      R"(|(?:don'?t|do not|never|no longer)(?: really)? (?:liked?|love)|dislike[sd]?)\>)"
      R"(|不太?喜欢|不再喜欢|尽量不要?|最好不要?|最好别))"
      R"(|(\<(?:(?:don'?t|do not|never|won'?t) (?:want|need|buy|wear|use)|can(?:'?t|not) stand)"
      R"(|hate[sd]?|detest|avoid|allergic to|(?:tired|sick) of|anything but|other than|(?:is|are)n'?t)"
      R"(|without|nothing|no|not|non|except)\>)"
      R"(|不想要|不要|不买|不穿|不用|讨厌|受不了|避免|不含|不能是|不是|别用|别给我|别买))"
      R"(|(\<(?:must|only|has to|have to)\>|必须|一定要|只要))"
      R"(|(\<(?:love[sd]?|liked?|prefer(?:red)?|want|need|but|find|show)\>|喜欢|偏爱|想要|但|找))");
  return pattern;
}

enum class Cue { allows = 1, dislikes, excludes, demands, wishes };

Cue kind_of(const Match& cue) {
  std::size_t group = 1;
  while (cue.groups[group].empty()) ++group;
  return static_cast<Cue>(group);
}

struct Mention {
  Trait trait;
  std::size_t begin;
  std::size_t end;
};

/// Known traits, and the word after a plain cue where no known one follows: "no Aurel".
std::vector<Mention> mentions_in(const std::string& clause, const std::string& plain) {
  static const Pattern unknown(
      R"((?:\<(?:no|without|hated?|can't stand|dislike|avoid) |(?:\<(?:love|prefer) |喜欢 ?)(?=(?-i:[A-Z]))|(?:不要|讨厌) ?))"
      R"((?!(?:the|an?|it|that|this|them|those|these|any|more|longer|less|over|thanks|thank|idea|problem|one|budget|to|my)\>))"
      R"(([a-z]{2,}[a-z0-9-]*))");
  std::vector<Mention> found;
  for (const TraitHit& hit : find_traits(plain)) found.push_back({*hit.trait, hit.begin, hit.end});
  for (const Match& match : unknown.find_all(clause)) {
    const std::string& word = match.groups[1];
    const std::size_t begin = match.end - word.size();
    if (std::ranges::any_of(found, [&](const Mention& known) {
          return known.begin >= begin && known.begin <= match.end + 1;
        })) {
      continue;
    }
    const bool is_name = word.front() >= 'A' && word.front() <= 'Z';
    found.push_back({make_trait(is_name ? "brand" : "feature", word, {}), begin, match.end});
  }
  std::ranges::sort(found, {}, &Mention::begin);
  return found;
}

/// "I love leather", but not "I'd like leather" or "I love the leather one".
bool is_about_the_user(std::string_view clause) {
  static const Pattern feeling(
      R"((?<!'d |would |'d rather )\<(?:love[sd]?|liked?|prefer(?:red)?|hate[sd]?|dislike[sd]?|detest|stand|allergic|fan of|keen on)\>|喜欢|偏爱|讨厌|受不了|过敏)");
  static const Pattern speaker(
      R"(\<i\>|^\W*(?:always|never|love|hate|can't))"
      R"(|(?:^|我)(?:一直|从来|总是|真的|特别|非常|再也|最|很|对.*|也|都|就|不太?|不再(?=讨厌)|现在)*(?:喜欢|偏爱|讨厌|受不了|过敏|不[穿用买]))");
  static const Pattern not_now(R"(\<(?:used to|if i|you think)\>|以前|曾经|过去|如果|\?|吗)");
  return speaker.occurs_in(clause) && !not_now.occurs_in(clause) &&
         (feeling.occurs_in(clause) || memory::sounds_lasting(clause));
}

/// "I love the blue one", but not "I'd like it in blue" or "I love it and my budget is 200".
bool praises_an_item(std::string_view clause) {
  static const Pattern pointer(
      R"((?<!'d |would |n't |not )\<(?:love|like) (?:the|this|that|these|those|it)\>)"
      R"(|^\W*(?:the|this|that) .* (?:is|looks?) (?:so |really )?(?:great|nice|good|lovely))"
      R"(|(?<!不)喜欢[这那第]|^[这那第].*(?:不错|好看|真好|很好))");
  static const Pattern goes_on(
      R"(\<(?:but|and|in|under|instead|budget|to|without)\>|\d\d|但|不过|预算|换)");
  return pointer.occurs_in(clause) && !goes_on.occurs_in(clause);
}

/// The product after a trait, as in "leather shoes", or else before it: "shoes made of leather".
void find_scope(const std::string& clause, std::size_t cue_end, std::size_t begin, std::size_t end,
                Stance& stance) {
  static const Pattern noun(
      R"(^ (?!(?:any|and|or|but|is|are|so|now|at|in|on|of|to|for|since|because|very|too|a|stuff|things?|products?|items?|ones?)\>|anymore)([a-z]{3,})\W*$)");
  stance.scope = english_category(category_in(std::string_view(clause).substr(begin)));
  stance.names_a_product = !stance.scope.empty();
  if (stance.scope.empty()) {
    stance.scope =
        english_category(category_in(std::string_view(clause).substr(cue_end, begin - cue_end)));
  }
  const auto unknown = noun.find(std::string_view(clause).substr(end));
  if (stance.scope.empty() && unknown && stance.lasting &&
      known_trait(unknown->groups[1]) == nullptr) {
    stance.scope = unknown->groups[1];
  }
}

/// Adds the clause's stances, and returns it without those that name what not to search for.
std::string read_clause(std::string clause, std::vector<Stance>& stances) {
  static const Pattern free_of(R"(^s?[ -]free\>|^过敏)");
  static const Pattern accepted(
      R"(^s? (?:is|are|would be) (?:fine|ok|okay)\>|^的?也?(?:可以|行|没关系))");
  // Folding case must keep positions, so it is done for ASCII only.
  std::string plain = clause;
  for (char& c : plain) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const std::vector<Match> all_cues = cues().find_all(plain);
  const bool lasting = is_about_the_user(plain);
  const std::string original(trim(clause.substr(0, clause.find_last_not_of(",.;!? ") + 1)));
  const std::vector<Mention> mentions = mentions_in(clause, plain);

  for (const auto& [trait, begin, end] : mentions) {
    const auto cue = std::ranges::find_if(std::views::reverse(all_cues),
                                          [&](const Match& match) { return match.end <= begin; });
    const std::string_view after = std::string_view(plain).substr(end);
    const auto denial = free_of.find(after);
    const auto suffix = denial ? denial : accepted.find(after);
    Cue kind = cue == all_cues.rend() ? Cue::wishes : kind_of(*cue);
    if (suffix) kind = denial ? Cue::excludes : Cue::allows;

    Stance stance{.trait = trait,
                  .hard = kind == Cue::excludes || kind == Cue::demands,
                  .lasting = lasting,
                  .clause = original};
    if (kind == Cue::allows) stance.polarity = Polarity::allowed;
    if (kind == Cue::dislikes || kind == Cue::excludes) stance.polarity = Polarity::unwanted;
    find_scope(plain, cue == all_cues.rend() ? 0 : cue->end, begin, end, stance);
    if (stance.polarity != Polarity::wanted) {
      const std::size_t from = suffix ? begin : cue->begin;
      const std::size_t length = end + (suffix ? suffix->end : 0) - from;
      clause.replace(from, length, length, ' ');
    }
    stances.push_back(std::move(stance));
  }
  return lasting && !mentions.empty() ? "" : clause;
}

}  // namespace

Remarks read_stances(std::string_view words) {
  static const Pattern shoe_size(
      R"((?:my shoe size is(?: now)?|i (?:now )?wear (?:a )?size|我(?:现在)?穿|我的鞋码是) ?(\d{1,2}(?:\.5)?))");
  static const Pattern not_a_wish(
      R"(^\W*(?:does (?:it|that|this)|is (?:it|that|this)|do you think)\>|\<used to\>|以前|曾经)");
  Remarks remarks;
  const std::string text = replace_all(to_plain_width(words), "’", "'");
  for (const std::string_view clause : memory::clauses(text)) {
    if (const auto size = shoe_size.find(clause)) {
      remarks.shoe_size = {size->groups[1], size->groups[0]};
    } else if (!is_pleasantry(clause) && !not_a_wish.occurs_in(clause)) {
      remarks.rest += read_clause(std::string(clause), remarks.stances);
    }
  }
  return remarks;
}

bool is_pleasantry(std::string_view words) {
  static const Pattern filler(
      R"(\<(?:thanks?|thank you|great|nice|good|lovely|perfect|awesome|cool|wow|ok|okay|hmm+|interesting|i see|got it)"
      R"(|(?:i )?(?:love|like) (?:it|them|these|those|this|that)|that'?s|it'?s|that|this|these|those|they|it|is|are|looks?|sounds?)"
      R"(|so much|a lot|very|really|so|all|job)\>|谢谢你?|多谢|好的|不错|很好|真好|太棒了|真棒|好看|嗯+|知道了|看起来|这些|这个|都|挺|很|真|的|啊|呀|了)");
  static const Pattern word(R"([\p{L}\p{N}])");
  const std::string text = replace_all(to_plain_width(words), "’", "'");
  return word.occurs_in(text) &&
         std::ranges::all_of(memory::clauses(text), [](std::string_view clause) {
           std::string rest(clause);
           filler.remove_from(rest);
           return !word.occurs_in(rest) || praises_an_item(clause);
         });
}

}  // namespace tine::shop
