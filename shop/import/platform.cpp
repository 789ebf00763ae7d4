#include "shop/import/platform.hpp"

#include <algorithm>

#include "tine/json_text.hpp"
#include "tine/text.hpp"
#include "tine/yaml.hpp"

namespace tine::embedded {
extern const std::string_view import_platforms;
}

namespace tine::shop {
namespace {

const Json& platforms_file() {
  static const Json file = yaml_to_json(embedded::import_platforms);
  return file;
}

Platform::Condition read_condition(const Json& json) {
  Platform::Condition condition;
  for (const auto& [name, values] : json.items()) {
    for (const Json& value : values) condition[name].push_back(fold(value.get<std::string>()));
  }
  return condition;
}

Platform read_platform(const Json& json) {
  Platform platform{.name = text_member(json, "name"),
                    .has = json.at("has"),
                    .when = read_condition(member(json, "when")),
                    .amended_by = read_condition(member(json, "amended_by")),
                    .refusal = text_member(json, "refusal"),
                    .product_is_variant = json.contains("product_is_variant")};
  for (const auto& [field, names] : member(json, "columns").items())
    platform.columns[field_called(field).value()] = names.get<std::vector<std::string>>();
  for (const auto& [field, pattern] : member(json, "patterns").items())
    platform.patterns[field_called(field).value()] =
        std::make_shared<const Pattern>(pattern.get<std::string>());
  for (const Json* list : {&member(json, "rules"), &platforms_file().at("rules")}) {
    for (const Json& rule : *list) {
      platform.rules.push_back({read_condition(member(rule, "if")),
                                read_condition(member(rule, "unless")), text_member(rule, "row_is"),
                                text_member(rule, "skip"), text_member(rule, "note")});
      if (list == &member(json, "rules"))
        platform.rules.back().condition.merge(Platform::Condition(platform.when));
      for (const auto& [field, value] : member(rule, "set").items())
        platform.rules.back().set[field_called(field).value()] = value;
    }
  }
  return platform;
}

}  // namespace

const Platform* Platform::of(const Columns& columns) {
  static const std::vector<Platform> all = [] {
    std::vector<Platform> read;
    for (const Json& json : platforms_file().at("platforms")) read.push_back(read_platform(json));
    return read;
  }();
  const auto lacks = [&](const std::string& name) { return columns.named(name).empty(); };
  return &*std::ranges::find_if(all, [&](const Platform& platform) {
    return std::ranges::any_of(
        platform.has, [&](const auto& names) { return std::ranges::none_of(names, lacks); });
  });
}

std::vector<std::string> translations_of(const std::string& name) {
  std::vector<std::string> names{squeeze(name)};
  for (const Json& other : member(platforms_file().at("translations"), name))
    names.push_back(squeeze(other.get<std::string>()));
  return names;
}

bool says(std::string_view text, const std::string& meaning) {
  static const auto patterns = [] {
    std::map<std::string, Pattern> read;
    for (const auto& [name, words] : platforms_file().at("wordings").items())
      read.try_emplace(name, "(?x)^(?:" + words.get<std::string>() + ")$");
    return read;
  }();
  // A schema.org value counts without its address.
  if (text.starts_with("http")) text.remove_prefix(text.rfind('/') + 1);
  return !text.empty() && patterns.at(meaning).occurs_in(squeeze(clip(text, 100)));
}

}  // namespace tine::shop
