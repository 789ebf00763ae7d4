#include "shop/import/columns.hpp"

namespace tine::shop {
namespace {

const Json& platforms_file() {
  static const Json file = yaml_to_json(embedded::import_platforms);
  return file;
}

Platform::Condition read_condition(const Json& json, std::string_view key) {
  Platform::Condition condition;
  for (const auto& [name, values] : member(json, key).items()) {
    for (const Json& value : values) condition[name].push_back(fold(value.get<std::string>()));
  }
  return condition;
}

Platform read_platform(const Json& json) {
  Platform platform{text_member(json, "name"), json.at("has"), read_condition(json, "when"),
                    read_condition(json, "amended_by")};
  platform.refusal = text_member(json, "refusal");
  platform.product_is_variant = json.contains("product_is_variant");
  for (const auto& [field, names] : member(json, "columns").items())
    names.get_to(platform.columns[field_called(field).value()]);
  for (const auto& [field, pattern] : member(json, "patterns").items())
    platform.patterns.try_emplace(field_called(field).value(), pattern.get<std::string>());
  for (const Json* owner : {&json, &platforms_file()}) {
    for (const Json& rule : member(*owner, "rules")) {
      Platform::Rule& read = platform.rules.emplace_back(Platform::Rule{
          read_condition(rule, "if"), read_condition(rule, "unless"), text_member(rule, "row_is"),
          text_member(rule, "skip"), text_member(rule, "note")});
      read.condition.merge(read_condition(*owner, "when"));
      for (const auto& [field, value] : member(rule, "set").items())
        read.set[field_called(field).value()] = value;
    }
  }
  return platform;
}

}  // namespace

const Platform* Platform::of(const Columns& columns) {
  static const std::vector<Platform> all = mapped(platforms_file().at("platforms"), read_platform);
  const auto lacks = [&](const std::string& name) { return columns.named(name).empty(); };
  return first_that(all, [&](const Platform& platform) {
    return any_of(platform.has, [&](const Texts& names) { return none_of(names, lacks); });
  });
}

Texts translations_of(const std::string& name) {
  Texts names{squeeze(name)};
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
