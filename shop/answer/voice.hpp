#pragma once

#include "shop/constraints/traits.hpp"

namespace tine::shop {

/// Writes for the user in the language of their request: English, or Chinese from chinese.yaml.
struct Voice {
  explicit Voice(std::string_view request) : is_chinese(tine::is_chinese(request)) {}

  std::string operator()(std::string english, const auto&... parts) const {
    if (is_chinese) english = translations().value(english, english);
    return fmt::format(fmt::runtime(english), parts...);
  }

  std::string listed(const Texts& texts) const { return joined(texts, (*this)(", ")); }

  /// Of a material or a colour.
  std::string name_of(const std::string& value) const {
    const Trait* trait = is_chinese ? known_trait(value) : nullptr;
    const auto* name = trait == nullptr ? nullptr : first_that(trait->words, tine::is_chinese);
    return name == nullptr ? value : *name;
  }

  static const Json& translations() {
    static const Json file = yaml_to_json(embedded::answer_chinese);
    return file;
  }

  bool is_chinese;
};

}  // namespace tine::shop
