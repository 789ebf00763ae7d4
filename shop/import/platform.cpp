#include "shop/import/platform.hpp"

#include <algorithm>

#include <boost/describe/enum_from_string.hpp>

#include "tine/json_text.hpp"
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

std::vector<std::string> texts_of(const Json& list, std::string (*spell)(std::string_view)) {
  std::vector<std::string> texts;
  for (const Json& value : list)
    texts.push_back(spell(value.is_string() ? value.get<std::string>() : value.dump()));
  return texts;
}

Platform::Condition read_condition(const Json& json) {
  Platform::Condition condition;
  for (const auto& [name, values] : json.items()) condition[name] = texts_of(values, fold);
  return condition;
}

Field field_called(const std::string& name) {
  Field field{};
  if (!boost::describe::enum_from_string(name.c_str(), field))
    throw std::logic_error("there is no field " + name);
  return field;
}

Platform read_platform(const Json& json) {
  Platform platform{.name = text_member(json, "name"),
                    .has = json.value("has", Json::array()),
                    .when = read_condition(member(json, "when")),
                    .harmless = texts_of(member(json, "harmless"), squeeze),
                    .refusal = text_member(json, "refusal"),
                    .product_is_variant = json.contains("product_is_variant")};
  for (const auto& [field, names] : member(json, "columns").items())
    platform.columns[field_called(field)] = texts_of(names, squeeze);
  for (const auto& [field, pattern] : member(json, "patterns").items())
    platform.patterns[field_called(field)] =
        std::make_shared<const Pattern>(pattern.get<std::string>());
  for (const Json* list : {&member(json, "rules"), &platforms_file().at("rules")}) {
    for (const Json& rule : *list) {
      platform.rules.push_back({read_condition(member(rule, "if")), text_member(rule, "row_is"),
                                text_member(rule, "skip"), text_member(rule, "note")});
      for (const auto& [field, value] : member(rule, "set").items())
        platform.rules.back().set[field_called(field)] = value;
    }
  }
  platform.own_rules = member(json, "rules").size();
  return platform;
}

}  // namespace

const Platform* Platform::of(const Columns& columns) {
  static const std::vector<Platform> all = [] {
    std::vector<Platform> read;
    for (const Json& json : platforms_file().at("platforms")) read.push_back(read_platform(json));
    return read;
  }();
  return &*std::ranges::find_if(all, [&](const Platform& platform) {
    return std::ranges::none_of(
        platform.has, [&](const std::string& name) { return columns.named(name).empty(); });
  });
}

bool Platform::hints_at_prices(const std::string& squeezed_name) {
  static const Pattern hints(platforms_file().at("price_hints").get<std::string>());
  return hints.occurs_in(squeezed_name);
}

}  // namespace tine::shop
