// Which products a request names, once its verbs and filters are gone.

#include "tine/phrases.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "shop/catalog/kinds.hpp"
#include "shop/constraints/stances.hpp"
#include "shop/rules/grammar.hpp"
#include "tine/text.hpp"

namespace tine::shop::rules {
namespace {

/// Characters of private use, which no rule knows.
std::string mark_of(std::size_t name) {
  return {'\xEE', '\x80', static_cast<char>(0x80 + name)};
}

std::string tidy(std::string phrase) {
  static const Pattern edges(
      R"(^(?:[\s,.?!:;。]|(?:the|an?|some|any|all|me|for|of|with|to|and|(?-i:just))(?= )|的|一?[个款台部只双副件些])+|(?<![\s,.?!:;。的])(?:[\s,.?!:;。的]|\<(?:for|with|and|(?-i:only))\>)+$)");
  static const Pattern spaces(R"(\s+)");
  edges.remove_from(phrase);
  return fmt::format("{}", fmt::join(spaces.split(phrase), " "));
}

/// Without the words that any request has.
std::string telling_part(std::string text) {
  static const Pattern grammar_words(
      R"((?<!\w-)\<(?:any(?:thing)?|some(?:thing)?|ones?|in|it|its|them|they|is|are|was|there|be|must|should|only|made(?: up)?|make|raise|lower|increase|change|set(?= to)|like|would|will|can|this|that|thats|which|'?d|of|from|by|to)"
      R"(|has|have|having|or|and|but|the|an?|i|im|am|my|me|now|then|ok|just|also|choose|pick|preferably|ideally|prefer|want|need|with|colou?r(?:ed)?|do|you|got|comes?|very|offers?|options?|brands?|more|else|others?|another)(?![\w-]))"
      R"(|有|的|吗|呢|那|换成|改成|提高|降低|把|还是|必须|一定|只|要|是|最好|[?!])");
  grammar_words.remove_from(text);
  return tidy(text);
}

/// A code such as "AH-500", or a number after a name, as in "iPhone 14".
bool has_model(std::string_view phrase, const Lexicon& lexicon) {
  const Reading reading(phrase, lexicon);
  return std::ranges::any_of(reading.terms, [&](const Term& term) {
    if (term.role != Role::code || lexicon.is_standard(term.text)) return false;
    if (!is_number(term.text))
      return term.writing == Writing::letters || term.text.find_first_not_of("0123456789") > 2;
    const Term* name = term.first_token == 0 || term.after_pause ? nullptr : &term - 1;
    if (name == nullptr || name->is_function_word() || name->text == "size") return false;
    const char initial = reading.written(*name, phrase).front();
    return (initial >= 'A' && initial <= 'Z') ||
           (name->role != Role::kind && (&term == &reading.terms.back() ||
                                         !may_be_noun((&term)[1]) || (&term)[1].kind != nullptr));
  });
}

class PhraseReader {
 public:
  PhraseReader(const Lexicon& lexicon, const std::vector<std::string>& names, bool is_comparison)
      : lexicon_(lexicon), names_(names), is_comparison_(is_comparison) {}

  /// "A, B and C" is a list, but "black and white printer" is one thing.
  void read_sentence(const std::string& text) {
    static const Pattern separator(
        R"([,;、]|\<(?:and|or|vs|versus|against)\>\.?|和|与|跟|以及|还是|或者)");
    static const Pattern compared_with(R"( (?:with|to) )");
    static const Pattern goes_on(R"(\<(?:that|thats|which|also|with|made|easy)\>)");
    std::vector<std::string> parts = separator.split(text);
    if (parts.size() == 1 && is_comparison_) parts = compared_with.split(text);
    std::erase_if(parts, [&](const std::string& part) { return is_only_a_wish(part); });
    if (parts.empty()) return;
    PhraseReader list = *this;
    for (const std::string& part : parts) list.read_phrase(tidy(part));
    const auto added = std::span(list.sought).subspan(sought.size());
    const auto is_named = [](const Sought& one) { return !one.target_name.empty(); };
    const auto stands_alone = [&](const Sought& one) {
      return is_named(one) || (!one.category.empty() && !goes_on.occurs_in(text));
    };
    if (parts.size() > 1 && (is_comparison_ || std::ranges::all_of(added, stands_alone) ||
                             std::ranges::count_if(added, is_named) > 1)) {
      std::tie(sought, ignored) = std::tie(list.sought, list.ignored);
    } else {
      read_phrase(tidy(text));
    }
  }

  /// A later sentence adds to the wishes if it has a word that describes a product.
  void read_later(const std::string& sentence) {
    const std::string words = telling_part(sentence);
    if (names_in(sentence) != nullptr ||
        (has_model(sentence, lexicon_) && !sought.back().target_name.empty())) {
      read_sentence(sentence);
    } else if (sought.back().target_name.empty() && describes(words)) {
      sought.back().phrase += ", " + words;
    } else if (!words.empty() && !is_pleasantry(sentence)) {
      ignored.push_back(tidy(sentence));
    }
  }

  std::vector<Sought> sought;
  std::vector<std::string> ignored;

 private:
  /// "Any in metal", 有蓝色的: it is about the last search, and names no product of its own.
  bool is_only_a_wish(const std::string& phrase) const {
    std::string rest = normalised(phrase);
    for (auto hits = find_traits(rest); const TraitHit& hit : std::views::reverse(hits))
      rest.replace(hit.begin, hit.end - hit.begin, 1, ' ');
    return names_in(phrase) == nullptr && kind_named(phrase, lexicon_) == nullptr &&
           squeeze(telling_part(rest)).empty();
  }

  const std::string* names_in(const std::string& phrase) const {
    for (std::size_t at = 0; at < names_.size(); ++at) {
      if (phrase.find(mark_of(at)) != std::string::npos) return &names_[at];
    }
    return nullptr;
  }

  std::string with_names(std::string text) const {
    for (std::size_t at = 0; at < names_.size(); ++at)
      text = replace_all(text, mark_of(at), names_[at]);
    return text;
  }

  /// Whether it has a word that is known to describe a product.
  bool describes(std::string_view text) const {
    return std::ranges::any_of(Reading(text, lexicon_).terms, [](const Term& term) {
      return term.role > Role::code && !term.is_function_word();
    });
  }

  void read_phrase(std::string phrase) {
    static const Pattern qualifier(
        R"((?<![\w-])(?:that|thats|which|whose|with|without|for(?: my| an?| the)?|in|on|(?<!easy |ready )to|from|made|having|featuring|suitable|comes?|is|are|it|they|i|also|so|because|but|preferably)(?![\w-])|[;(])");
    static const Pattern proper_name(R"(.(?-i:[A-Z])|^(?-i:[A-Z])\S* \S)");
    // No product is called so. Searching for such words would be a guess at a sentence.
    static const Pattern talk(
        R"(^(?:(?:what|where|when|why|who|how)(?:'?s)?(?! to )|do(?:es)?(?:n'?t)?|did|(?:wo|ca)n'?t|if|you|we|'m|my(?= (?-i:[a-z])))(?![\w-])|\<my order\>)");
    // In "the Nimbo 14 and 14 Pro", the second is a Nimbo too.
    if (!sought.empty() && !phrase.empty() && is_digit(phrase[0]) &&
        Reading(phrase, lexicon_).terms.back().role <= Role::variant)
      phrase.insert(0, sought.back().target_name.substr(
                           0, sought.back().target_name.find_first_of("0123456789")));
    std::vector<std::string> pieces = qualifier.split(phrase);
    std::erase_if(pieces, [&](const std::string& piece) {
      return names_in(piece) == nullptr && squeeze(telling_part(piece)).empty();
    });
    if (pieces.empty()) return;
    // A model counts at the start, or after what is wanted for it: "toner for the LP-4570".
    const Kind* first_kind = kind_named(pieces[0], lexicon_);
    const auto is_name = [&](const std::string& piece) {
      return names_in(piece) != nullptr || has_model(piece, lexicon_);
    };
    const std::size_t named =
        pieces.size() > 1 && !is_name(pieces[0]) && is_name(pieces[1]) &&
                (first_kind == nullptr ? names_in(pieces[1]) != nullptr && !describes(pieces[0])
                                       : first_kind->is_accessory &&
                                             category_in(pieces[0], lexicon_) == tidy(pieces[0]))
            ? 1
            : 0;
    if (is_name(pieces[named]) || (is_comparison_ && proper_name.occurs_in(pieces[0])))
      return add_named(pieces, named);
    if (talk.occurs_in(tidy(phrase.substr(phrase.find(pieces[0])))))
      return ignored.push_back(with_names(phrase));
    // A search takes the noun before the first comma for what is asked for.
    std::string query = tidy(replace_all(pieces[0], ",", " "));
    const std::string category = category_in(query, lexicon_);
    if (const std::string rest = phrase.substr(phrase.find(pieces[0]) + pieces[0].size());
        pieces.size() > 1)
      query += (trim(rest).starts_with("for ") ? " for " : ", ") + telling_part(rest);
    sought.push_back(
        {with_names(query), "",
         goal_name(pieces[0], lexicon_) == pieces[0] && fold(category) != fold(pieces[0])
             ? ""
             : category});
  }

  void add_named(std::vector<std::string> pieces, std::size_t named) {
    const std::string* known = names_in(pieces[named]);
    Sought one{.target_name = known != nullptr ? *known : tidy(pieces[named])};
    pieces[named] =
        known != nullptr ? replace_all(pieces[named], mark_of(known - names_.data()), " ") : "";
    one.phrase = one.target_name;
    // A shop's own search wants every word, so the kind that ends a name is given apart.
    if (const std::string kind = category_in(one.phrase, lexicon_);
        known == nullptr && !kind.empty() && one.phrase.ends_with(kind) && one.phrase != kind)
      one = {one.phrase, tidy(one.phrase.substr(0, one.phrase.size() - kind.size())), kind};
    for (const std::string& piece : pieces) {
      const std::string words = telling_part(piece);
      if (one.category.empty() && !words.empty() && category_in(words, lexicon_) == words &&
          &piece <= &pieces[named]) {
        one.category = words;
      } else if (!squeeze(words).empty()) {
        ignored.push_back(words);
      }
    }
    sought.push_back(std::move(one));
  }

  const Lexicon& lexicon_;
  const std::vector<std::string>& names_;
  bool is_comparison_;
};

}  // namespace

std::string hide_names(std::string words, std::vector<std::string>& names) {
  for (std::string& name : std::exchange(names, {})) {
    if (words.find(name) == std::string::npos) continue;
    words = replace_all(words, name, ' ' + mark_of(names.size()) + ' ');
    names.push_back(std::move(name));
  }
  return words;
}

void read_products(const std::string& text, bool is_comparison, const Lexicon& lexicon,
                   const std::vector<std::string>& names, Request& request) {
  static const Pattern sentence_end(
      R"((?<!\<vs|\<no|\<cu|\<ft|\<oz|\<in|\<fl|\<dr|\<mr|\<st)[.?!](?= |$)|[。\n])");
  static const Pattern by_brand(
      R"(^\W*(?:(?:any(?:thing)?|some|ones?|only|just|and|is|are|there|made|what|show) )*(?:from|by) (\S+(?: \S+)?)$)");
  // "Any from Logitech?", "only Sony".
  const std::string telling = telling_part(text);
  const std::vector<Term> terms = Reading(telling, lexicon).terms;
  if (!terms.empty() &&
      ((by_brand.occurs_in(tidy(text)) &&
        std::ranges::all_of(terms, [](const Term& term) { return term.role == Role::word; })) ||
       (terms.size() == 1 && terms[0].role == Role::brand))) {
    request.brand = telling;
    return;
  }
  const auto is_wish = [&](const Term& term) {
    return term.role == Role::measure || (term.role == Role::attribute && !request.asks);
  };
  if (!terms.empty() && names.empty() && std::ranges::all_of(terms, is_wish) &&
      find_traits(normalised(telling)).empty())
    request.wish = telling;
  PhraseReader reader(lexicon, names,
                      is_comparison || request.evaluation || request.wants_alternative);
  for (const std::string& sentence : sentence_end.split(text))
    reader.sought.empty() ? reader.read_sentence(sentence) : reader.read_later(sentence);
  // With no verb, only a short phrase that plainly names a product is a request.
  constexpr std::size_t longest_bare_phrase = 12;
  const auto is_plain = [&](const Sought& one) {
    return std::ranges::count(names, one.phrase) > 0 ||
           ((!one.target_name.empty() || kind_named(one.phrase, lexicon) != nullptr) &&
            split_words(one.phrase).size() <= longest_bare_phrase);
  };
  const bool asks =
      request.asks || request.insight || request.cheapest || request.max_price || request.min_price;
  if (!asks && !std::ranges::all_of(reader.sought, is_plain)) {
    request.ignored = {tidy(text)};
  } else {
    std::tie(request.sought, request.ignored) = std::tie(reader.sought, reader.ignored);
  }
}

}  // namespace tine::shop::rules
