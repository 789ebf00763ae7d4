#include "shop/catalog/terms.hpp"

namespace tine::shop {
namespace {

using Tokens = std::span<const Token>;

/// Longer runs of letters are words, even beside a number.
constexpr std::size_t max_code_letters = 4;

bool ends_word(Tokens tokens, std::size_t count) {
  return count >= tokens.size() || tokens[count].gap != Gap::none;
}

bool is_digits(const Token& token) {
  return token.writing == Writing::digits;
}

Term make_measure(std::string_view number, const Unit& unit, std::uint32_t tokens) {
  double amount = 0;
  std::from_chars(number.begin(), number.end(), amount);
  amount *= unit.size;
  const std::string text = fmt::format("{}={:.3g}", unit.dimension, amount);
  return {.text = text, .role = Role::measure, .amount = amount, .token_count = tokens};
}

/// "64GB", "2-pack", "500 毫升", "pack of 2", "twin pack"
std::optional<Term> read_measure(Tokens tokens, const Lexicon& lexicon) {
  if (tokens.size() < 2 || tokens[1].gap == Gap::pause) return {};
  const std::string& first = tokens[0].text;
  const std::string& second = tokens[1].text;
  if (tokens.size() >= 3 && second == "of" && is_digits(tokens[2])) {
    if (const Unit* unit = lexicon.unit(first)) return make_measure(tokens[2].text, *unit, 3);
  }
  if (second == "pack" && (first == "twin" || first == "dual" || first == "double"))
    return make_measure("2", *lexicon.unit("pack"), 2);
  if (!is_digits(tokens[0])) return {};
  if (tokens.size() >= 3 && tokens[1].writing == Writing::ideograph) {
    if (auto* unit = lexicon.unit(second + tokens[2].text)) return make_measure(first, *unit, 3);
  }
  // Apart from its number, "in" is a word and a single letter belongs to a model code.
  const bool must_touch = second.size() == 1 || second == "in";
  const Unit* unit = lexicon.unit(second);
  if (!unit || !ends_word(tokens, 2) || (must_touch && tokens[1].gap != Gap::none)) return {};
  return make_measure(first, *unit, 2);
}

/// Whether the word that starts `tokens` says something of its own, and so ends a code.
bool ends_code(Tokens tokens, const Lexicon& lexicon) {
  if (tokens[0].writing == Writing::ideograph) return true;
  // The "L" of "E5-2630L" is no litre.
  if (is_digits(tokens[0])) return read_measure(tokens, lexicon) && tokens[1].text.size() > 1;
  if (tokens[0].text.size() > max_code_letters && ends_word(tokens, 1)) return true;
  const Meaning* known = lexicon.longest_phrase(tokens).meaning;
  return known != nullptr && (known->role == Role::variant || tokens[0].text.size() > 2);
}

std::optional<Term> read_code(Tokens tokens, const Lexicon& lexicon) {
  const bool is_long = tokens[0].text.size() > max_code_letters && !is_digits(tokens[0]);
  if ((is_long && ends_word(tokens, 1)) || tokens[0].writing == Writing::ideograph) return {};
  constexpr std::uint32_t max_tokens = 16;
  Term code{.text = tokens[0].text, .role = Role::code};
  for (auto& count = code.token_count; count < tokens.size() && count < max_tokens; ++count) {
    const Gap gap = tokens[count].gap;
    if (gap > Gap::link || (gap == Gap::link && ends_code(tokens.subspan(count), lexicon))) break;
    code.text += tokens[count].text;
  }
  std::erase(code.text, '.');
  return has_digit(code.text) ? std::optional(code) : std::nullopt;
}

Term read_term(Tokens tokens, const Lexicon& lexicon) {
  const auto [known, count] = lexicon.longest_phrase(tokens);
  if (auto size = read_measure(tokens, lexicon); size && size->token_count > count) return *size;
  // "HD" is known, but "HD-650" is a code.
  if (known == nullptr || (count == 1 && tokens.size() > 1 && tokens[0].text.size() <= 3 &&
                           tokens[1].gap == Gap::link && known->role != Role::brand)) {
    if (auto code = read_code(tokens, lexicon)) return *code;
  }
  if (known == nullptr) return {singular(tokens[0].text)};
  Term term{.text = known->name, .role = known->role, .kind = known->kind};
  term.is_vague = known->is_vague;
  term.token_count = count;
  return term;
}

/// "MFC7340/7440N" lists two codes, where "MB292LL/A" and "32HFL3011T/12" are one each.
bool parts_two_codes(std::string_view text, std::size_t slash) {
  const auto is_code = [](std::string_view word) {
    return word.size() >= 5 && has_digit(word) && !is_number(word);
  };
  const std::string_view before = text.substr(0, slash);
  const std::string_view after = text.substr(slash + 1);
  return text[slash] == '/' && is_code(before.substr(before.find_last_of(" /") + 1)) &&
         is_code(after.substr(0, after.find_first_of(" /,)")));
}

/// Parts "iPhone14Pro". "AirPods Pro (2nd generation)" becomes "AirPods Pro 2", and the first
/// generation has no number.
std::vector<Token> title_tokens(std::string_view text, const Lexicon& lexicon) {
  constexpr std::size_t min_word_letters = 6;
  std::vector<Token> tokens = tokenize(text);
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const auto token = tokens.begin() + static_cast<std::ptrdiff_t>(at);
    const auto is_word = [&](const Token& one) {
      return !is_digits(one) && one.text.size() >= min_word_letters &&
             !lexicon.is_region_ending(one.text.substr(one.text.size() - 4));
    };
    if (token->gap == Gap::none &&
        ((is_word(token[-1]) && token[-1].gap != Gap::none) ||
         (is_word(*token) && ends_word(tokens, at + 1) && token->text.find_first_of("aeiou") < 3) ||
         (token->text.size() >= 3 && lexicon.is_variant(token->text))))
      token->gap = Gap::space;
    if (token->gap == Gap::link && parts_two_codes(text, token->begin - 1)) token->gap = Gap::space;
    // "Felco No. 6" is the Felco 6.
    if (at + 1 < tokens.size() && is_digits(token[1]) && token->gap == Gap::space &&
        (token->text == "no" || token->text == "nr" || token->text == "model")) {
      tokens.erase(token)->gap = Gap::space;
      continue;
    }
    // "2x16GB", "80x202"
    if (token->text == "x" && at + 1 < tokens.size() && is_digits(token[-1]) &&
        token[-1].gap >= Gap::space && is_digits(token[1]))
      token->gap = token[1].gap = Gap::space;
    if (is_digits(*token) && at + 2 < tokens.size() && token[1].gap == Gap::none &&
        (token[2].text == "gen" || token[2].text == "generation")) {
      token->gap = Gap::space;
      tokens.erase(token->text == "1" ? token : token + 1, token + 3);
    }
  }
  return tokens;
}

void mark_denial(Term& last, Term& term) {
  if (term.after_pause) return;
  if (last.text == "no" || last.text == "non" || last.text == "not" || last.text == "without") {
    term.is_denied = term.role != Role::code;
    if (term.is_denied) last.role = Role::filler;
  } else if (term.text == "free" && (last.role == Role::word || last.role == Role::material)) {
    last.is_denied = true;
    term.role = Role::filler;
  }
}

}  // namespace

bool Term::answers_same_question(const Term& other) const {
  return role == other.role &&
         (role != Role::measure || other.text.starts_with(text.substr(0, text.find('=') + 1)));
}

bool Term::means_same(const Term& other) const {
  constexpr double rounding = 0.025;
  return text == other.text ||
         (role == Role::measure && answers_same_question(other) &&
          (std::abs(amount - other.amount) < rounding * std::max(amount, other.amount) ||
           (amount >= 10 && std::floor(amount) == std::floor(other.amount))));
}

Reading::Reading(std::string_view text, const Lexicon& lexicon) {
  tokens = title_tokens(text, lexicon);
  terms.reserve(tokens.size());
  auto clause = Clause::own;
  for (std::uint32_t at = 0; at < tokens.size(); at += terms.back().token_count) {
    Term term = read_term(Tokens(tokens).subspan(at), lexicon);
    term.first_token = at;
    term.writing = tokens[at].writing;
    term.after_pause = tokens[at].gap == Gap::pause;
    // A list of fitting models goes on past its commas.
    if (term.after_pause && clause == Clause::extras) clause = Clause::own;
    // A "Printer Compatible Cable" is a cable.
    if (term.token_count == 1 && tokens[at].text == "compatible" && at > 0 && !term.after_pause &&
        at + 1 < tokens.size() && tokens[at + 1].gap != Gap::pause &&
        terms.back().kind != nullptr && !terms.back().kind->is_accessory)
      term.role = Role::filler;
    if (term.role == Role::fits) clause = Clause::fits;
    if (term.role == Role::extras) clause = Clause::extras;
    term.clause = clause;
    if (!terms.empty()) mark_denial(terms.back(), term);
    terms.push_back(std::move(term));
  }
  // "Mouse for laptops - 910-0298" ends in its own number, unlike a list of models that it fits.
  constexpr std::array listing{Role::code, Role::variant, Role::fits, Role::brand};
  if (terms.size() > 1 && terms.back().role == Role::code && terms.back().after_pause &&
      !contains(listing, terms[terms.size() - 2].role))
    terms.back().clause = Clause::own;
}

}  // namespace tine::shop
