#include "shop/constraints/stances.hpp"

#include <algorithm>
#include <ranges>

#include "shop/catalog/kinds.hpp"
#include "tine/phrases.hpp"
#include "tine/text.hpp"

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
      R"(|hate[sd]?|detest|avoid(?:ing)?|allergic to|(?:tired|sick) of|anything but|other than|(?:is|are)n'?t)"
      R"(|without|nothing|no|not|non|except)\>)"
      R"(|不想要|不要|不买|不穿|不用|讨厌|受不了|避免|不含|不能是|不是|别用|别给我|别买))"
      R"(|(\<(?:must|only|has to|have to)\>|必须|一定要|只要))"
      R"(|(\<(?:love[sd]?|(?<!materials |fabrics |colors |colours |things )liked?|prefer(?:red)?|want|need|but|find|show)\>|喜欢|偏爱|想要|但|找))");
  return pattern;
}

enum class Cue { allows = 1, dislikes, excludes, demands, wishes };

Cue cue_of(const Match& cue) {
  std::size_t group = 1;
  while (cue.groups[group].empty()) ++group;
  return static_cast<Cue>(group);
}

struct Mention {
  Trait trait;
  std::size_t begin;
  std::size_t end;
  bool is_guess = false;  ///< Nothing but its place says that the word is a trait.
};

/// Known traits and perhaps brands, and the word after a plain cue where no known one follows: "no
/// Aurel".
std::vector<Mention> mentions_in(const std::string& clause, const std::string& plain,
                                 bool with_brands, const Lexicon& lexicon) {
  static const Pattern unknown(
      R"((?:\<(?:no|without|hated?|can't stand|dislike|avoid) |(?:\<(?:love|prefer) |喜欢 ?)(?=(?-i:[A-Z]))|(?:不要|讨厌) ?))"
      R"((?!(?:the|an?|it|that|this|them|those|these|any|more|longer|less|over|thanks|thank|idea|problem|one|budget|to|my|materials|fabrics|colou?rs|things|items|products|stuff|clothes|anything|[a-z]{2,}ing)\>))"
      R"(([a-z]{2,}[a-z0-9-]*))");
  std::vector<Mention> found;
  for (const TraitHit& hit : find_traits(plain)) found.push_back({*hit.trait, hit.begin, hit.end});
  // "Not from Aurel or Korvo". In a title, such as "Do Not Disturb", the cue has a capital too.
  static const Pattern refusal(
      R"((?:^\W*|\<(?=(?-i:[a-z])))(?:not?|nothing|except|anything but|other than)(?: from| by)? (?!thank|problem|idea|i\>)([\w-]+(?: n?or [\w-]+)*))");
  const std::vector<Match> refusals = refusal.find_all(clause);
  const Reading reading(with_brands || !refusals.empty() ? plain : "", lexicon);
  for (const Term& term : reading.terms) {
    const std::string_view word = reading.written(term, plain);
    const auto begin = static_cast<std::size_t>(word.data() - plain.data());
    // "Not Korvo K3" refuses one model, and not its maker.
    const bool starts_a_name = &term != &reading.terms.back() && (&term)[1].role == Role::code;
    const bool is_refused =
        !starts_a_name && std::ranges::any_of(refusals, [&](const Match& match) {
          return begin >= match.end - match.groups[1].size() && begin < match.end;
        });
    const bool is_maker = term.role == Role::brand ? with_brands || is_refused
                                                   : is_refused && term.role == Role::word &&
                                                         clause[begin] != plain[begin];
    if (is_maker && find_traits(word).empty())
      found.push_back(
          {make_trait("brand", clause.substr(begin, word.size()), {}), begin, begin + word.size()});
  }
  for (const Match& match : unknown.find_all(clause)) {
    const std::string& word = match.groups[1];
    const std::size_t begin = match.end - word.size();
    if (std::ranges::any_of(found, [&](const Mention& known) {
          return known.begin >= begin && known.begin <= match.end + 1;
        })) {
      continue;
    }
    const bool is_name = word.front() >= 'A' && word.front() <= 'Z';
    found.push_back({make_trait(is_name ? "brand" : "feature", word, {}), begin, match.end,
                     !is_name && Reading(word, lexicon).terms.at(0).role != Role::attribute});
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
         (feeling.occurs_in(clause) || sounds_lasting(clause));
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
void find_scope(std::string_view clause, std::size_t cue_end, const Mention& mention,
                const Lexicon& lexicon, Stance& stance) {
  stance.scope = english_category(clause.substr(mention.begin), lexicon);
  stance.names_a_product = !stance.scope.empty();
  if (stance.scope.empty())
    stance.scope = english_category(clause.substr(cue_end, mention.begin - cue_end), lexicon);
}

/// Whether the clause has nothing but traits, at most one cue before each, kinds of product and
/// small words. Any other word may turn it round: "I prefer anything to leather".
bool is_fully_understood(std::string clause, const std::vector<Mention>& mentions,
                         const std::vector<Match>& all_cues, const Lexicon& lexicon) {
  static const Pattern small_words(
      R"(^\W*(?:(?:please|can you|could you) )*forget (?:that|about|what)?|^\W*[请你]*忘[掉记]|\<(?:i|am|m|ve|have|really|just|also|still|actually|absolutely|totally|strongly|so|very much|a lot|at all|always|usually|ever|now|any ?more|in general|from now on)"
      R"(|(?:these|nowa) ?days|today|this time|for now|wear(?:ing)?|buy(?:ing)?|us(?:e|ing)|to (?:wear|buy|use)|(?:materials|fabrics|colou?rs?|things)(?: like| such as)?|remember(?: that)?|stuff|products|items|clothes|ones)"
      R"(|anything|(?:made )?(?:of|from)|in|for|the|an?|my|and|or|nor|s|free)\>|一直|从来|总是|真的|特别|非常|再也|现在|以后|东西|材质|过敏|[我最很也都就对的和或与了做])");
  static const Pattern joins(R"(\<(?:and|but|or|nor)\>|[,/和或与但也])");
  static const Pattern denial(R"(^s?[ -]free\>)");
  // Each cue needs a trait after it, and two cues or two traits need a word that parts them:
  // "leather I hate", "I dislike shoes without laces", "black leather".
  for (const Match& cue : all_cues) {
    const std::size_t end = &cue == &all_cues.back() ? clause.size() : (&cue)[1].begin;
    const auto follows = [&](const Mention& one) {
      return one.begin >= cue.end && one.begin < end;
    };
    const bool is_parted =
        end == clause.size() || joins.occurs_in(clause.substr(cue.end, (&cue)[1].end - cue.end));
    if (cue.groups[0] != "but" && (std::ranges::none_of(mentions, follows) || !is_parted))
      return false;
  }
  for (const Mention& one : mentions) {
    const bool is_denied_twice = denial.occurs_in(clause.substr(one.end)) && !all_cues.empty() &&
                                 cue_of(all_cues.front()) < Cue::demands;
    const auto before = std::string_view(clause).substr(0, one.begin);
    if (one.is_guess || is_denied_twice ||
        (&one != mentions.data() &&
         !joins.occurs_in(before.substr(std::min((&one)[-1].end, one.begin)))))
      return false;
  }
  for (const Mention& one : mentions)
    clause.replace(one.begin, one.end - one.begin, one.end - one.begin, ',');
  for (const Match& cue : all_cues)
    clause.replace(cue.begin, cue.end - cue.begin, cue.end - cue.begin, ',');
  small_words.remove_from(clause);
  return std::ranges::all_of(Reading(clause, lexicon).terms,
                             [](const Term& term) { return term.role == Role::kind; });
}

/// Adds the clause's stances, and takes out of it those that name what not to search for. False if
/// it has words that were not understood. `last` is the stance that a list of traits goes on from.
bool read_clause(std::string& clause, const Stance* last, const Lexicon& lexicon,
                 std::vector<Stance>& stances) {
  static const Pattern free_of(R"(^s?[ -]free\>|^过敏)");
  static const Pattern accepted(
      R"(^s? (?:is|are|would be) (?:fine|ok|okay)\>|^的?也?(?:可以|行|没关系))");
  // Folding case must keep positions, so it is done for ASCII only.
  std::string plain = clause;
  for (char& c : plain) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const std::vector<Match> all_cues = cues().find_all(plain);
  const bool is_personal = is_about_the_user(plain);
  const std::vector<Mention> mentions =
      mentions_in(clause, plain, is_personal || (last != nullptr && last->lasting), lexicon);
  const bool is_understood =
      !mentions.empty() && is_fully_understood(plain, mentions, all_cues, lexicon);
  const std::string original(trim(clause.substr(0, clause.find_last_not_of(",.;!? ") + 1)));
  for (const Mention& mention : mentions) {
    const auto cue = std::ranges::find_if(std::views::reverse(all_cues), [&](const Match& match) {
      return match.end <= mention.begin;
    });
    const std::string_view after = std::string_view(plain).substr(mention.end);
    const auto denial = free_of.find(after);
    const auto suffix = denial ? denial : accepted.find(after);
    const bool has_cue = cue != all_cues.rend();
    const Cue kind = denial    ? Cue::excludes
                     : suffix  ? Cue::allows
                     : has_cue ? cue_of(*cue)
                               : Cue::wishes;
    Stance stance{.trait = mention.trait,
                  .hard = kind == Cue::excludes || kind == Cue::demands,
                  .lasting = is_personal,
                  .clause = original};
    if (kind == Cue::allows) stance.polarity = Polarity::allowed;
    if (kind == Cue::dislikes || kind == Cue::excludes) stance.polarity = Polarity::unwanted;
    find_scope(plain, has_cue ? cue->end : 0, mention, lexicon, stance);
    // "I hate wool, silk and leather", but not "no wool, blue".
    if (last != nullptr && last->lasting && is_understood && !has_cue && !suffix)
      std::tie(stance.polarity, stance.hard, stance.lasting) =
          std::tie(last->polarity, last->hard, last->lasting);
    if (stance.polarity != Polarity::wanted && (suffix || has_cue)) {
      const std::size_t from = suffix ? mention.begin : cue->begin;
      const std::size_t length = mention.end + (suffix ? suffix->end : 0) - from;
      clause.replace(from, length, length, ' ');
    }
    stances.push_back(std::move(stance));
  }
  if (!stances.empty() && stances.back().lasting && !mentions.empty()) clause.clear();
  return is_understood;
}

void read_sentence(std::span<const std::string_view> clauses, const Lexicon& lexicon,
                   Remarks& remarks) {
  static const Pattern shoe_size(
      R"((?:my shoe size is(?: now)?|i (?:now )?wear (?:a )?size|我(?:现在)?穿|我的鞋码是) ?(\d{1,2}(?:\.5)?))");
  static const Pattern not_a_wish(
      R"(^\W*(?:does (?:it|that|this)|is (?:it|that|this)(?! a good (?:deal|price|buy)| worth)|do you think(?! you)|(?:do|if) i (?:liked?|loved?|hated?|prefer))\>|\<used to\>|以前|曾经)"
      R"(|\<(?:(?:do|ca|wo|could|would)n'?t|cannot|do not|never)\>.* without\>)");
  // Such a clause beside a statement leaves it as it is.
  static const Pattern is_apart(
      R"(^\W*(?:(?:and|so|but|please|also|now) )*(?:find|show|compare|search|recommend|remember|i (?:want|need)|i'?m looking|under|my budget|(?:just|only) for|today|this time|from now on|actually|hi|hello|by the way|please)\>|^\W*(?:帮我|请|找|推荐|我想|我要|预算|记住|这次|今天))");
  std::vector<Stance> stances;
  std::string rest;
  bool is_understood = true;
  bool is_personal = false;
  for (const std::string_view clause : clauses) {
    if (const auto size = shoe_size.find(clause)) {
      remarks.shoe_size = {size->groups[1], size->groups[0]};
    } else if (not_a_wish.occurs_in(clause)) {
      remarks.unread += clause;
    } else if (!is_pleasantry(clause)) {
      std::string left(clause);
      const std::optional<Stance> last =
          stances.empty() ? std::nullopt : std::optional(stances.back());
      const bool is_read = read_clause(left, last ? &*last : nullptr, lexicon, stances);
      const bool speaks_of_user = is_about_the_user(fold(clause));
      is_personal = is_personal || speaks_of_user;
      is_understood = is_understood && (is_read || (!speaks_of_user && is_apart.occurs_in(clause)));
      if (!speaks_of_user || is_read) rest += left;
    }
  }
  if (is_personal && !is_understood) {
    // What is left of it can only be a request.
    stances.clear();
    rest.clear();
    for (const std::string_view clause : clauses) {
      std::string left(clause);
      const bool is_request = is_apart.occurs_in(clause) && !is_about_the_user(fold(clause));
      if (is_request) read_clause(left, nullptr, lexicon, stances);
      (is_request ? rest : remarks.unread) += left;
    }
  }
  remarks.rest += rest;
  remarks.stances.insert(remarks.stances.end(), stances.begin(), stances.end());
}

}  // namespace

Remarks read_stances(std::string_view words, const Lexicon& lexicon) {
  // The work on a sentence grows faster than its length.
  constexpr std::ptrdiff_t max_sentence_bytes = 1000;
  // "I like Aurel. Actually, no I don't."
  static const Pattern takes_back(
      R"(^\W*+(?:(?:actually|well|wait|oh|i|do|just|only)\W++)*+(?:(?:not?|don'?t|kidding|joking)\>\W*+)(?:(?:i|do|not|don'?t|really)\>\W*+)*+$)");
  Remarks remarks;
  const std::string text = replace_all(to_plain_width(words), "’", "'");
  const std::vector<std::string_view> clauses = clauses_of(text);
  for (auto first = clauses.begin(), last = first; last != clauses.end(); ++last) {
    if (last->ends_with(',') && last + 1 != clauses.end()) continue;
    if (last->end() - first->begin() > max_sentence_bytes) {
      remarks.rest.append(first->begin(), last->end());
    } else if (!remarks.stances.empty() && remarks.stances.back().lasting &&
               takes_back.occurs_in({first->begin(), last->end()})) {
      // It does not say how much it takes back.
      for (const Stance& stance : remarks.stances) {
        if (stance.lasting && remarks.unread.find(stance.clause) == std::string::npos)
          remarks.unread.append(trim(stance.clause)) += ". ";
      }
      std::erase_if(remarks.stances, [](const Stance& stance) { return stance.lasting; });
      remarks.unread += trim({first->begin(), last->end()});
    } else {
      read_sentence({first, last + 1}, lexicon, remarks);
    }
    first = last + 1;
  }
  return remarks;
}

bool is_pleasantry(std::string_view words) {
  static const Pattern filler(
      R"(\<(?:have an? \w+ (?:day|evening|weekend)|(?:i(?:'d| would)? )?(?:really |much )?appreciated?|(?:good)?bye|thank you|thanks?|great|nice|good|lovely|perfect|awesome|cool|wow|ok|okay|hmm+|interesting|i see|got it)"
      R"(|(?:i )?(?:love|like) (?:it|them|these|those|this|that)|that'?s|it'?s|that|this|these|those|they|it|is|are|looks?|sounds?)"
      R"(|so much|a lot|very|really|so|all|job)\>|谢谢你?|多谢|好的|不错|很好|真好|太棒了|真棒|好看|嗯+|知道了|看起来|这些|这个|都|挺|很|真|的|啊|呀|了)");
  static const Pattern word(R"([\p{L}\p{N}])");
  const std::string text = replace_all(to_plain_width(words), "’", "'");
  constexpr std::size_t max_bytes = 400;
  return text.size() <= max_bytes && word.occurs_in(text) &&
         std::ranges::all_of(clauses_of(text), [](std::string_view clause) {
           std::string rest(clause);
           filler.remove_from(rest);
           return !word.occurs_in(rest) || praises_an_item(clause);
         });
}

}  // namespace tine::shop
