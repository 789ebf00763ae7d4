#pragma once

// What code writes for the user is in English or Chinese.

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "shop/constraints/traits.hpp"
#include "tine/phrases.hpp"

namespace tine::shop {

enum class Language { english, chinese };

inline Language language_of(std::string_view request) {
  return is_chinese(request) ? Language::chinese : Language::english;
}

/// A material's or a colour's name in that language.
inline std::string trait_name(const std::string& value, Language language) {
  const Trait* trait = known_trait(value);
  if (trait == nullptr || language != Language::chinese) return value;
  const auto name = std::ranges::find_if(trait->words, is_chinese);
  return name == trait->words.end() ? value : *name;
}

struct Phrase {
  std::string_view english;
  std::string_view chinese;

  template <class... Arguments>
  std::string operator()(Language language, const Arguments&... arguments) const {
    return fmt::format(fmt::runtime(language == Language::chinese ? chinese : english),
                       arguments...);
  }
};

inline std::string joined(const auto& texts, std::string_view separator) {
  return fmt::to_string(fmt::join(texts, separator));
}

inline std::string listed(const auto& texts, Language language) {
  return joined(texts, language == Language::chinese ? "，" : ", ");
}

}  // namespace tine::shop
