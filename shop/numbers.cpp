#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include <fmt/format.h>
#include <unicode/rbnf.h>

#include "shop/amounts.hpp"
#include "shop/catalog/money.hpp"
#include "shop/catalog/words.hpp"
#include "tine/phrases.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

constexpr auto common_languages = std::to_array<std::string_view>(
    {"en", "zh", "es", "de", "fr", "it", "pt", "nl", "ja", "ko", "ru", "uk", "pl",
     "cs", "sv", "da", "fi", "tr", "el", "ro", "hu", "id", "vi", "th", "hi", "ar"});

std::string spaced_words(std::string_view text) {
  return fmt::format(" {} ", fmt::join(split_words(replace_all(text, "\u00AD", "")), " "));
}

std::string spelling(std::int64_t number, std::string_view language) {
  static std::mutex mutex;
  static std::map<std::string, icu::RuleBasedNumberFormat> formats;
  const std::scoped_lock lock(mutex);
  UErrorCode status = U_ZERO_ERROR;
  const std::string name(language);
  const auto& format =
      formats.try_emplace(name, icu::URBNF_SPELLOUT, icu::Locale(name.c_str()), status)
          .first->second;
  icu::UnicodeString words;
  std::string utf8;
  return static_cast<const icu::NumberFormat&>(format).format(number, words).toUTF8String(utf8);
}

}  // namespace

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
    return !trim(spelt).empty() && words.find(spelt) != std::string::npos;
  };
  return language.empty() ? std::ranges::any_of(common_languages, is_in) : is_in(language);
}

}  // namespace tine::shop
