#pragma once

// What code writes for the user is in English or Chinese.

#include <string>
#include <string_view>

#include <fmt/format.h>

namespace tine::shop {

enum class Language { english, chinese };

Language language_of(std::string_view request);

/// A material's or a colour's name in that language.
std::string trait_name(const std::string& value, Language language);

struct Phrase {
  std::string_view english;
  std::string_view chinese;

  template <class... Arguments>
  std::string operator()(Language language, const Arguments&... arguments) const {
    return fmt::format(fmt::runtime(language == Language::chinese ? chinese : english),
                       arguments...);
  }
};

template <class Texts>
std::string listed(const Texts& texts, Language language) {
  return fmt::format("{}", fmt::join(texts, language == Language::chinese ? "，" : ", "));
}

}  // namespace tine::shop
