#include "shop/answer/wording.hpp"

#include <algorithm>

#include "shop/constraints/traits.hpp"
#include "tine/phrases.hpp"

namespace tine::shop {

Language language_of(std::string_view request) {
  return is_chinese(request) ? Language::chinese : Language::english;
}

std::string trait_name(const std::string& value, Language language) {
  const Trait* trait = known_trait(value);
  if (trait == nullptr || language != Language::chinese) return value;
  const auto name = std::ranges::find_if(trait->words, is_chinese);
  return name == trait->words.end() ? value : *name;
}

}  // namespace tine::shop
