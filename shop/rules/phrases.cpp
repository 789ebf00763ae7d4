// Which products a request names, once its verbs and filters are gone.

#include "shop/catalog/terms.hpp"
#include "shop/constraints/traits.hpp"
#include "shop/rules/grammar.hpp"

namespace tine::shop::rules {
namespace {

/// Characters of private use, which no rule knows.
std::string mark_of(std::size_t name) {
  return {'\xEE', '\x80', static_cast<char>(0x80 + name)};
}

std::string tidy(std::string phrase) {
  static const Pattern spaces(R"(\s+)");
  wording("phrase_edges").remove_from(phrase);
  return joined(spaces.split(phrase), " ");
}

/// Without the words that any request has.
std::string telling_part(std::string text) {
  wording("grammar_words").remove_from(text);
  return tidy(text);
}

/// A code such as "AH-500", or a number after a name, as in "iPhone 14".
bool has_model(std::string_view phrase, const Lexicon& lexicon) {
  const Reading reading(phrase, lexicon);
  return any_of(reading.terms, [&](const Term& term) {
    if (term.role != Role::code || lexicon.is_standard(term.text)) return false;
    if (!is_number(term.text))
      return term.writing == Writing::letters || term.text.find_first_not_of(digits) > 2;
    const Term* name = term.first_token == 0 || term.after_pause ? nullptr : &term - 1;
    if (name == nullptr || name->is_function_word() || name->text == "size") return false;
    return is_capital(phrase[reading.begin_of(*name)]) ||
           (name->role != Role::kind && (&term == &reading.terms.back() ||
                                         !may_be_noun((&term)[1]) || (&term)[1].kind != nullptr));
  });
}

class PhraseReader {
 public:
  PhraseReader(const Lexicon& lexicon, const Texts& names, bool is_comparison)
      : lexicon_(lexicon), names_(names), is_comparison_(is_comparison) {}

  /// "A, B and C" is a list, but "black and white printer" is one thing.
  void read_sentence(const std::string& text) {
    static const Pattern compared_with(R"( (?:with|to) )");
    Texts parts = wording("list_separator").split(text);
    if (parts.size() == 1 && is_comparison_) parts = compared_with.split(text);
    std::erase_if(parts, [&](const std::string& part) { return is_only_a_wish(part); });
    if (parts.empty()) return;
    PhraseReader list = *this;
    for (const std::string& part : parts) list.read_phrase(tidy(part));
    const auto added = std::span(list.sought).subspan(sought.size());
    const bool goes_on = wording("description_goes_on").occurs_in(text);
    const auto stands_alone = [&](const Sought& one) {
      return one.is_named() || (!one.category.empty() && !goes_on);
    };
    if (parts.size() > 1 &&
        (is_comparison_ || all_of(added, stands_alone) || count_if(added, &Sought::is_named) > 1)) {
      std::tie(sought, ignored) = std::tie(list.sought, list.ignored);
    } else {
      read_phrase(tidy(text));
    }
  }

  /// A later sentence adds to the wishes if it has a word that describes a product.
  void read_later(const std::string& sentence) {
    const std::string words = telling_part(sentence);
    if (names_in(sentence) || (has_model(sentence, lexicon_) && sought.back().is_named())) {
      read_sentence(sentence);
    } else if (!sought.back().is_named() && describes(words)) {
      sought.back().phrase += ", " + words;
    } else if (!words.empty() && !is_pleasantry(sentence)) {
      ignored.push_back(tidy(sentence));
    }
  }

  std::vector<Sought> sought;
  Texts ignored;

 private:
  /// "Any in metal", 有蓝色的: it is about the last search, and names no product of its own.
  bool is_only_a_wish(const std::string& phrase) const {
    return names_in(phrase) == nullptr && kind_named(phrase, lexicon_) == nullptr &&
           squeeze(telling_part(without_traits(phrase))).empty();
  }

  const std::string* names_in(const std::string& phrase) const {
    for (std::size_t at = 0; at < names_.size(); ++at) {
      if (contains(phrase, mark_of(at))) return &names_[at];
    }
    return nullptr;
  }

  std::string with_names(std::string text) const {
    for (int at = 0; const auto& name : names_) text = replace_all(text, mark_of(at++), name);
    return text;
  }

  /// Whether it has a word that is known to describe a product.
  bool describes(std::string_view text) const {
    return any_of(Reading(text, lexicon_).terms, [](const Term& term) {
      return term.role > Role::code && !term.is_function_word();
    });
  }

  void read_phrase(std::string phrase) {
    static const Pattern proper_name(R"(.(?-i:[A-Z])|^(?-i:[A-Z])\S* \S)");
    // In "the Nimbo 14 and 14 Pro", the second is a Nimbo too.
    if (!sought.empty() && !phrase.empty() && is_digit(phrase[0]) &&
        Reading(phrase, lexicon_).terms.back().role <= Role::variant)
      phrase.insert(0, sought.back().target_name, 0,
                    sought.back().target_name.find_first_of(digits));
    Texts pieces = wording("qualifier").split(phrase);
    std::erase_if(pieces, [&](const std::string& piece) {
      return names_in(piece) == nullptr && squeeze(telling_part(piece)).empty();
    });
    if (pieces.empty()) return;
    // A model counts at the start, or after what is wanted for it: "toner for the LP-4570".
    const Kind* first_kind = kind_named(pieces[0], lexicon_);
    const auto is_name = [&](const std::string& piece) {
      return names_in(piece) != nullptr || has_model(piece, lexicon_);
    };
    const bool ends_in_name = pieces.size() > 1 && !is_name(pieces[0]) && is_name(pieces[1]);
    const bool names_second =
        ends_in_name &&
        (first_kind == nullptr
             ? names_in(pieces[1]) != nullptr && !describes(pieces[0])
             : first_kind->is_accessory && category_in(pieces[0], lexicon_) == tidy(pieces[0]));
    const std::size_t named = names_second ? 1 : 0;
    if (is_name(pieces[named]) || (is_comparison_ && proper_name.occurs_in(pieces[0])))
      return add_named(pieces, named);
    if (wording("talk").occurs_in(tidy(phrase.substr(phrase.find(pieces[0])))))
      return ignored.push_back(with_names(phrase));
    // A search takes the noun before the first comma for what is asked for.
    std::string query = tidy(replace_all(pieces[0], ",", " "));
    const std::string category = category_in(query, lexicon_);
    const std::string rest = phrase.substr(phrase.find(pieces[0]) + pieces[0].size());
    if (pieces.size() > 1)
      query += (trim(rest).starts_with("for ") ? " for " : ", ") + telling_part(rest);
    const bool is_narrower =
        goal_name(pieces[0], lexicon_) == pieces[0] && fold(category) != fold(pieces[0]);
    sought.push_back({with_names(query), "", is_narrower ? "" : category});
  }

  void add_named(Texts pieces, std::size_t named) {
    const std::string* known = names_in(pieces[named]);
    Sought one{.target_name = known != nullptr ? *known : tidy(pieces[named])};
    pieces[named] = known ? replace_all(pieces[named], mark_of(known - names_.data()), " ") : "";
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
  const Texts& names_;
  bool is_comparison_;
};

}  // namespace

std::string hide_names(std::string words, Texts& names) {
  for (std::string& name : std::exchange(names, {})) {
    if (!contains(words, name)) continue;
    words = replace_all(words, name, ' ' + mark_of(names.size()) + ' ');
    names.push_back(std::move(name));
  }
  return words;
}

void read_products(const std::string& text, bool is_comparison, const Lexicon& lexicon,
                   const Texts& names, Request& request) {
  static const Pattern sentence_end(
      R"((?<!\<vs|\<no|\<cu|\<ft|\<oz|\<in|\<fl|\<dr|\<mr|\<st)[.?!](?= |$)|[。\n])");
  // "Any from Logitech?", "only Sony".
  const std::string telling = telling_part(text);
  const Terms terms = Reading(telling, lexicon).terms;
  if (!terms.empty() &&
      ((wording("by_brand").occurs_in(tidy(text)) &&
        all_of(terms, [](const Term& term) { return term.role == Role::word; })) ||
       (terms.size() == 1 && terms[0].role == Role::brand))) {
    request.brand = telling;
    return;
  }
  const auto is_wish = [&](const Term& term) {
    return term.role == Role::measure || (term.role == Role::attribute && !request.asks);
  };
  if (!terms.empty() && names.empty() && all_of(terms, is_wish) &&
      find_traits(normalised(telling)).empty())
    request.wish = telling;
  PhraseReader reader(lexicon, names, is_comparison || request.evaluation || request.wants_cheaper);
  for (const std::string& sentence : sentence_end.split(text))
    reader.sought.empty() ? reader.read_sentence(sentence) : reader.read_later(sentence);
  // With no verb, only a short phrase that plainly names a product is a request.
  constexpr std::size_t longest_bare_phrase = 12;
  const auto is_plain = [&](const Sought& one) {
    return contains(names, one.phrase) ||
           ((one.is_named() || kind_named(one.phrase, lexicon) != nullptr) &&
            split_words(one.phrase).size() <= longest_bare_phrase);
  };
  const bool asks =
      request.asks || request.insight || request.cheapest || request.max_price || request.min_price;
  const bool is_request = asks || all_of(reader.sought, is_plain);
  if (is_request) request.sought = reader.sought;
  request.ignored = is_request ? reader.ignored : Texts{tidy(text)};
}

}  // namespace tine::shop::rules
