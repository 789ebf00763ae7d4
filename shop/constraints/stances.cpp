#include "shop/catalog/terms.hpp"
#include "shop/constraints/traits.hpp"

namespace tine::shop {
namespace {

/// The groups of the wording `stance_cue`.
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

/// Known traits, perhaps brands, and an unknown word after a plain cue: "no Aurel".
std::vector<Mention> mentions_in(const std::string& clause, const std::string& plain,
                                 bool with_brands, const Lexicon& lexicon) {
  std::vector<Mention> found;
  for (const TraitHit& hit : find_traits(plain)) found.push_back({*hit.trait, hit.begin, hit.end});
  const std::vector<Match> refusals = wording("refusal").find_all(clause);
  const Reading reading(with_brands || !refusals.empty() ? plain : "", lexicon);
  for (const Term& term : reading.terms) {
    const std::string_view word = reading.written(term, plain);
    const std::size_t begin = reading.begin_of(term);
    // "Not Korvo K3" refuses one model, and not its maker.
    const bool starts_a_name = &term != &reading.terms.back() && (&term)[1].role == Role::code;
    const bool is_refused = !starts_a_name && any_of(refusals, [&](const Match& match) {
      return begin >= match.end - match.groups[1].size() && begin < match.end;
    });
    const bool is_name = term.role == Role::word && clause[begin] != plain[begin];
    if (term.role == Role::brand ? !with_brands && !is_refused : !is_refused || !is_name) continue;
    if (find_traits(word).empty())
      found.push_back(
          {make_trait("brand", clause.substr(begin, word.size()), {}), begin, begin + word.size()});
  }
  for (const Match& match : wording("unknown_trait").find_all(clause)) {
    const std::string& word = match.groups[1];
    const std::size_t begin = match.end - word.size();
    const auto is_here = [&](auto& one) {
      return one.begin >= begin && one.begin <= match.end + 1;
    };
    if (any_of(found, is_here)) continue;
    const bool is_name = is_capital(word.front());
    found.push_back({make_trait(is_name ? "brand" : "feature", word, {}), begin, match.end,
                     !is_name && Reading(word, lexicon).terms.at(0).role != Role::attribute});
  }
  std::ranges::sort(found, {}, &Mention::begin);
  return found;
}

/// "I love leather", but not "I'd like leather" or "I love the leather one".
bool is_about_the_user(std::string_view clause) {
  return wording("speaker").occurs_in(clause) && !wording("not_now").occurs_in(clause) &&
         (wording("feeling").occurs_in(clause) || sounds_lasting(clause));
}

/// "I love the blue one", but not "I'd like it in blue" or "I love it and my budget is 200".
bool praises_an_item(std::string_view clause) {
  return wording("praise").occurs_in(clause) && !wording("more_than_praise").occurs_in(clause);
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
bool is_all_known(std::string clause, const std::vector<Mention>& mentions,
                  const std::vector<Match>& cues, const Lexicon& lexicon) {
  static const Pattern denial(R"(^s?[ -]free\>)");
  // Each cue needs a trait after it, and two cues or two traits need a word that parts them:
  // "leather I hate", "I dislike shoes without laces", "black leather".
  for (const Match& cue : cues) {
    const std::size_t end = &cue == &cues.back() ? clause.size() : (&cue)[1].begin;
    const auto follows = [&](auto& one) { return one.begin >= cue.end && one.begin < end; };
    const bool is_parted = end == clause.size() || wording("joins").occurs_in(clause.substr(
                                                       cue.end, (&cue)[1].end - cue.end));
    if (cue.groups[0] != "but" && (none_of(mentions, follows) || !is_parted)) return false;
  }
  for (const Mention& one : mentions) {
    const bool is_denied_twice = denial.occurs_in(clause.substr(one.end)) && !cues.empty() &&
                                 cue_of(cues.front()) < Cue::demands;
    const auto before = slice(clause, 0, one.begin);
    if (one.is_guess || is_denied_twice ||
        (&one != mentions.data() &&
         !wording("joins").occurs_in(before.substr(std::min((&one)[-1].end, one.begin)))))
      return false;
  }
  for (const Mention& one : mentions) blank(clause, one.begin, one.end, ',');
  for (const Match& cue : cues) blank(clause, cue.begin, cue.end, ',');
  wording("small_words").remove_from(clause);
  return all_of(Reading(clause, lexicon).terms, [](auto& term) { return term.role == Role::kind; });
}

/// Adds the clause's stances, and takes out of it those that name what not to search for. False if
/// it has words that were not understood. `last` is the stance that a list of traits goes on from.
bool read_clause(std::string& clause, const Stance& last, const Lexicon& lexicon,
                 std::vector<Stance>& stances) {
  static const Pattern free_of(R"(^s?[ -]free\>|^过敏)");
  const std::string plain = lower_ascii(clause);
  const std::vector<Match> cues = wording("stance_cue").find_all(plain);
  const bool is_personal = is_about_the_user(plain);
  const auto mentions = mentions_in(clause, plain, is_personal || last.lasting, lexicon);
  const bool is_understood = !mentions.empty() && is_all_known(plain, mentions, cues, lexicon);
  const std::string original(trim(clause.substr(0, clause.find_last_not_of(",.;!? ") + 1)));
  for (const Mention& mention : mentions) {
    auto* cue = first_that(reversed(cues), [&](auto& one) { return one.end <= mention.begin; });
    const std::string_view after = std::string_view(plain).substr(mention.end);
    const auto denial = free_of.find(after);
    const auto suffix = denial ? denial : wording("accepted").find(after);
    const bool has_cue = cue != nullptr;
    const Cue cued = has_cue ? cue_of(*cue) : Cue::wishes;
    const Cue kind = denial ? Cue::excludes : suffix ? Cue::allows : cued;
    Stance stance{.trait = mention.trait, .lasting = is_personal, .clause = original};
    stance.hard = kind == Cue::excludes || kind == Cue::demands;
    if (kind == Cue::allows) stance.polarity = Polarity::allowed;
    if (kind == Cue::dislikes || kind == Cue::excludes) stance.polarity = Polarity::unwanted;
    find_scope(plain, has_cue ? cue->end : 0, mention, lexicon, stance);
    // "I hate wool, silk and leather", but not "no wool, blue".
    if (last.lasting && is_understood && !has_cue && !suffix)
      std::tie(stance.polarity, stance.hard, stance.lasting) =
          std::tie(last.polarity, last.hard, last.lasting);
    if (stance.polarity != Polarity::wanted && (suffix || has_cue))
      blank(clause, suffix ? mention.begin : cue->begin, mention.end + (suffix ? suffix->end : 0));
    stances.push_back(std::move(stance));
  }
  if (!stances.empty() && stances.back().lasting && !mentions.empty()) clause.clear();
  return is_understood;
}

void read_sentence(std::span<const std::string_view> clauses, const Lexicon& lexicon,
                   Remarks& remarks) {
  std::vector<Stance> stances;
  std::string rest;
  bool is_understood = true;
  bool is_personal = false;
  for (const std::string_view clause : clauses) {
    if (const auto size = wording("shoe_size").find(clause)) {
      remarks.shoe_size = {size->groups[1], size->groups[0]};
    } else if (wording("not_a_wish").occurs_in(clause)) {
      remarks.unread += clause;
    } else if (!is_pleasantry(clause)) {
      std::string left(clause);
      const Stance last = stances.empty() ? Stance() : stances.back();
      const bool is_read = read_clause(left, last, lexicon, stances);
      const bool speaks_of_user = is_about_the_user(fold(clause));
      is_personal = is_personal || speaks_of_user;
      is_understood =
          is_understood &&
          (is_read || (!speaks_of_user && wording("apart_from_a_statement").occurs_in(clause)));
      if (!speaks_of_user || is_read) rest += left;
    }
  }
  if (is_personal && !is_understood) {
    // What is left of it can only be a request.
    stances.clear();
    rest.clear();
    for (const std::string_view clause : clauses) {
      std::string left(clause);
      const bool is_request =
          wording("apart_from_a_statement").occurs_in(clause) && !is_about_the_user(fold(clause));
      if (is_request) read_clause(left, {}, lexicon, stances);
      (is_request ? rest : remarks.unread) += left;
    }
  }
  remarks.rest += rest;
  append(remarks.stances, stances);
}

}  // namespace

Remarks read_stances(std::string_view words, const Lexicon& lexicon) {
  // The work on a sentence grows faster than its length.
  constexpr std::ptrdiff_t max_sentence_bytes = 1000;
  Remarks remarks;
  const std::string text = replace_all(to_plain_width(words), "’", "'");
  const std::vector<std::string_view> clauses = clauses_of(text);
  for (auto first = clauses.begin(), last = first; last != clauses.end(); ++last) {
    if (last->ends_with(',') && last + 1 != clauses.end()) continue;
    if (last->end() - first->begin() > max_sentence_bytes) {
      remarks.rest.append(first->begin(), last->end());
    } else if (!remarks.stances.empty() && remarks.stances.back().lasting &&
               wording("takes_back").occurs_in({first->begin(), last->end()})) {
      // It does not say how much it takes back.
      for (const Stance& stance : remarks.stances) {
        if (stance.lasting && !contains(remarks.unread, stance.clause))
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
  static const Pattern word(R"([\p{L}\p{N}])");
  const std::string text = replace_all(to_plain_width(words), "’", "'");
  constexpr std::size_t max_bytes = 400;
  return text.size() <= max_bytes && word.occurs_in(text) &&
         all_of(clauses_of(text), [](std::string_view clause) {
           std::string rest(clause);
           wording("pleasantry").remove_from(rest);
           return !word.occurs_in(rest) || praises_an_item(clause);
         });
}

}  // namespace tine::shop
