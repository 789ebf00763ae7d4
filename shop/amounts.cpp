#include "shop/amounts.hpp"

#include <unicode/rbnf.h>

#include "shop/catalog/words.hpp"

namespace tine::shop {
namespace {

/// How far a currency or a cue may stand from its figure.
constexpr std::size_t context_bytes = 40;

/// "two hundred and fifty", 两百五十, or 两百五 as it is spoken.
std::int64_t read_words(std::string_view figure) {
  constexpr std::int64_t one = 1;
  std::int64_t total = 0;
  std::int64_t section = 0;
  std::int64_t units = 0;
  std::int64_t implied_unit = 1;
  const bool chinese = is_chinese(figure);
  for (const std::string& word : split_words(figure)) {
    const std::int64_t value = wordings()["numbers"].value(word, -1);
    if (value < 0) continue;
    if (value == (chinese ? 10000 : 1000)) {
      total += std::max(std::exchange(section, 0) + std::exchange(units, 0), one) * value;
    } else if (value >= (chinese ? 10 : 100)) {
      section += std::max(std::exchange(units, 0), one) * value;
    } else {
      units += value;
    }
    if (chinese && (value == 0 || value >= 10)) implied_unit = std::max(value / 10, one);
  }
  return total + section + (units * implied_unit);
}

Money read_figure(const Match& figure) {
  const auto times = [](std::int64_t units, std::int64_t factor) {
    return Money{units < Money::limit / factor ? units * factor : Money::limit};
  };
  if (figure.groups[1].empty()) return times(read_words(figure.groups[0]), Money::scale);
  const Money number = parse_amount(figure.groups[1]).value_or(Money{Money::limit});
  return times(number.units, wordings()["numbers"].value(fold(figure.groups[2]), 1));
}

/// A code counts only in capitals, since "all 3" and "2 cup" are not money.
std::optional<Match> currency_in(const Pattern& pattern, std::string_view text) {
  auto mark = pattern.find(text);
  return mark && (mark->groups[2].empty() || currency_code(mark->groups[2])) ? mark : std::nullopt;
}

/// The number in a model's name or an id, as in K2, AH-500 or amazon:345.
bool is_part_of_a_name(std::string_view before) {
  static const Pattern name(R"([a-z]-?$|[a-z]:$)");
  return name.occurs_in(before);
}

std::optional<Amount> with_mark(Amount amount, std::string_view before, std::string_view after) {
  if (const auto mark = currency_in(wording("currency_before"), before)) {
    amount.mark = mark->groups[1];
    amount.begin -= before.size() - mark->begin;
  } else if (is_part_of_a_name(before) && !before.ends_with(':')) {
    return std::nullopt;
  }
  if (const auto mark = currency_in(wording("currency_after"), after)) {
    amount.mark = mark->groups[1];
    amount.end += mark->end;
  }
  if (static const Pattern cents("^(?:cent|¢)"); cents.occurs_in(amount.mark)) {
    amount.value.units /= 100;
    amount.is_in_cents = true;
  }
  // 一块 is far more often "together" or "a piece".
  const bool is_idiom = amount.mark == "块" && amount.value.units == Money::scale;
  return amount.mark.empty() || is_idiom ? std::nullopt : std::optional(amount);
}

bool is_bare_amount(const Match& figure, std::string_view before, std::string_view after) {
  static const Pattern cents(R"([.,]\d\d$)");
  const std::string& digits = figure.groups[1];
  const bool has_cents = cents.occurs_in(digits);
  const bool cued = wording("price_cue_before").occurs_in(before);
  if (is_part_of_a_name(before) && !(before.ends_with(':') && (cued || has_cents))) return false;
  if (wording("price_cue_after").occurs_in(after)) return true;
  // With no currency, "two" and "3" are counts.
  const bool is_count = digits.empty() ? read_figure(figure).units <= 10 * Money::scale
                                       : figure.groups[0].size() == 1;
  if (is_count || wording("measure").occurs_in(after)) return false;
  return has_cents || cued ||
         (digits == figure.groups[0] && wording("weak_price_cue_before").occurs_in(before));
}

std::optional<Money> as_thousands(const Amount& amount, std::string_view text) {
  static const Pattern grouped(R"((?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![.,]?\d|k\>|[千万]))");
  static const Pattern has_thousandths("^(?:BHD|IQD|JOD|KWD|LYD|OMR|TND)$");
  const auto figure = grouped.find(text.substr(amount.begin, amount.end - amount.begin));
  if (!figure || has_thousandths.occurs_in(amount.mark)) return std::nullopt;
  return parse_amount(figure->groups[0], DecimalMark::comma);
}

constexpr auto common_languages = std::to_array<std::string_view>(
    {"en", "zh", "es", "de", "fr", "it", "pt", "nl", "ja", "ko", "ru", "uk", "pl",
     "cs", "sv", "da", "fi", "tr", "el", "ro", "hu", "id", "vi", "th", "hi", "ar"});

std::string spaced_words(std::string_view text) {
  return fmt::format(" {} ", joined(split_words(replace_all(text, "\u00AD", "")), " "));
}

std::string spelling(std::int64_t number, std::string_view language) {
  static std::mutex mutex;
  static std::map<std::string, icu::RuleBasedNumberFormat> formats;
  const std::scoped_lock lock(mutex);
  UErrorCode status = U_ZERO_ERROR;
  const std::string name(language);
  const icu::NumberFormat& format =
      formats.try_emplace(name, icu::URBNF_SPELLOUT, name.c_str(), status).first->second;
  icu::UnicodeString words;
  std::string utf8;
  return format.format(number, words).toUTF8String(utf8);
}

}  // namespace

bool Amount::could_be_in(std::string_view currency) const {
  static const Pattern dollars("^(?:\\$$|(?:us[ -])?d[oó]ll?ar|доллар|ドル|달러)");
  if (mark.empty() || currency.empty() || is_in_cents ||
      currency_code(mark == "евро" ? "EUR" : mark) == currency)
    return true;
  static constexpr std::array pesos{"MXN", "ARS", "CLP", "COP"};
  if (dollars.occurs_in(mark)) return currency.ends_with('D') || contains(pesos, currency);
  return mark == "¥" && currency == "JPY";
}

std::vector<Amount> find_amounts(std::string_view text) {
  static const Pattern range_sign(R"(^(?: ?[-–~到至] ?| to )$)");
  std::vector<Amount> amounts;
  std::optional<Amount> last_figure;
  for (const Match& figure : wording("figure").find_all(text)) {
    const auto start = clip(text, figure.begin - std::min(figure.begin, context_bytes)).size();
    const std::string_view before = text.substr(start, figure.begin - start);
    const std::string_view after = clip(text.substr(figure.end), context_bytes);
    const Amount bare{read_figure(figure), "", figure.begin, figure.end};
    std::optional<Amount> amount = with_mark(bare, before, after);
    if (!amount && is_bare_amount(figure, before, after)) amount = bare;

    // Both ends of "$300-400" or "300到400元" are money.
    const std::size_t begin = amount.value_or(bare).begin;
    const bool rises = last_figure && last_figure->value < bare.value;
    if (rises && last_figure->end <= begin &&
        range_sign.occurs_in(slice(text, last_figure->end, begin))) {
      const bool last_was_money = !amounts.empty() && amounts.back().end == last_figure->end;
      if (last_was_money && !amount && !wording("measure").occurs_in(after))
        amount = Amount{bare.value, last_figure->mark, bare.begin, bare.end};
      const bool mark_follows = amount && amount->begin == figure.begin && !amount->mark.empty();
      // In "WorkForce 30 – 52.25 USD" the dash parts a name from its price.
      const bool is_label = text[last_figure->end] == ' ' && text[last_figure->end + 1] != 't' &&
                            last_figure->value.units % Money::scale == 0 &&
                            bare.value.units % Money::scale != 0;
      if (!last_was_money && mark_follows && !is_label) amounts.push_back(*last_figure);
    }
    if (amount) amounts.push_back(*amount);
    last_figure = amount || is_part_of_a_name(before) ? amount : bare;
  }
  for (Amount& amount : amounts) amount.as_thousands = as_thousands(amount, text);
  return amounts;
}

std::vector<Amount> find_users_amounts(std::string_view text) {
  std::vector<Amount> amounts = find_amounts(text);
  for (Amount& amount : amounts) amount.value = amount.as_thousands.value_or(amount.value);
  return amounts;
}

std::vector<double> numbers_in(std::string_view text) {
  static const Pattern number(R"(\d+(?:[.,]\d+)*)");
  std::vector<double> numbers;
  for (const Match& match : number.find_all(text)) {
    if (const auto value = parse_amount(match.groups[0])) numbers.push_back(to_double(*value));
  }
  return numbers;
}

bool spells(std::string_view text, std::int64_t number, std::string_view language) {
  const std::string words = spaced_words(text);
  const auto is_in = [&](std::string_view name) {
    const std::string spelt = spaced_words(spelling(number, name));
    return !trim(spelt).empty() && contains(words, spelt);
  };
  return language.empty() ? any_of(common_languages, is_in) : is_in(language);
}

}  // namespace tine::shop
