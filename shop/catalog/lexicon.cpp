#include "shop/catalog/lexicon.hpp"

#include <sstream>

#include "tine/file.hpp"

namespace tine::shop {
namespace {

void require(bool holds, const Yaml& value, std::string_view wanted) {
  if (!holds) fail(bad_setting, "line {}: this must be {}", value.line, wanted);
}

const std::vector<Yaml::Entry>& as_map(const Yaml& map) {
  require(map.elements.empty(), map, "a map");
  return map.entries;
}

Texts as_list(const Yaml& list) {
  require(list.entries.empty(), list, "a list");
  return mapped(list.elements, &Yaml::text);
}

double as_number(const Yaml& value) {
  double number = 0;
  std::istringstream text(value.text);
  require(text >> number && text.eof(), value, "a number");
  return number;
}

/// Calls `use(name, spelling)` for each key of `section` and for each spelling in its list.
void each_spelling(const Yaml& section, const auto& use) {
  for (const auto& [name, spellings] : as_map(section)) {
    use(name.text, name.text);
    if (spellings.kind == Yaml::Kind::text) use(name.text, spellings.text);
    for (const std::string& spelling : as_list(spellings)) use(name.text, spelling);
  }
}

void check_sections(const Yaml& data) {
  static const Texts sections{
      "accessories", "attributes", "brands",         "choices",  "code_endings", "colors",
      "columns",     "conditions", "conversions",    "extras",   "families",     "fillers",
      "fits",        "lines",      "materials",      "products", "sorts",        "standards",
      "units",       "vague",      "vague_variants", "variants", "version"};
  if (data.kind != Yaml::Kind::map)
    fail(bad_setting, "it must be a map of sections, such as products");
  if (data["version"].kind != Yaml::Kind::nothing && data["version"].text != "1")
    fail(bad_setting, "this build reads vocabularies of version 1");
  for (const auto& [name, section] : data.entries) {
    if (!contains(sections, name.text)) fail(bad_setting, "there is no section {}", name.text);
  }
}

}  // namespace

Lexicon::Lexicon(const Texts& files) {
  std::unordered_map<std::string, std::size_t> ranks;
  for (const std::string& text : files) {
    fingerprint_ = digest(text, fingerprint_);
    const Yaml data = parse_yaml(text);
    check_sections(data);
    add_categories(data);
    add_modifiers(data);
    each_spelling(data["brands"],
                  [&](auto& name, auto& spelling) { add(spelling, {Role::brand, fold(name)}); });
    each_spelling(data["columns"], [&](auto& field, auto& name) {
      std::vector<ColumnClaim>& claims = claims_[squeeze(name)];
      if (&name != &field && !contains(claims, field, &ColumnClaim::field))
        claims.push_back({field, ranks[field]++});
    });
  }
}

std::span<const ColumnClaim> Lexicon::claims_of(const std::string& squeezed_name) const {
  const auto* claims = value_at(claims_, squeezed_name);
  return claims == nullptr ? std::span<const ColumnClaim>() : *claims;
}

void Lexicon::add(std::string_view phrase, const Meaning& meaning) {
  std::string key;
  for (const Token& token : tokenize(phrase))
    phrases_.try_emplace(key += (key.empty() ? "" : " ") + singular(token.text));
  phrases_[key] = meaning;
}

void Lexicon::add_categories(const Yaml& data) {
  const auto kind = [this](const std::string& name) -> Kind& {
    if (kinds_.contains(name)) return kinds_.at(name);
    fail(bad_setting, "{} is under neither products nor accessories", name);
  };
  for (const bool accessories : {false, true}) {
    each_spelling(data[accessories ? "accessories" : "products"], [&](auto& name, auto& spelling) {
      kinds_.try_emplace(name, Kind{name, accessories});
      add(spelling, {Role::kind, name, &kind(name)});
    });
  }
  each_spelling(data["families"], [&](auto& family, auto& member) {
    if (member != family) kind(member).family = &kind(family);
  });
  each_spelling(data["lines"], [&](auto& name, auto& line) {
    if (line != name) add(line, {Role::word, singular(fold(line)), &kind(name)});
  });
}

void Lexicon::add_modifiers(const Yaml& data) {
  using enum Role;
  constexpr std::array sections{"variants", "colors", "materials", "conditions", "attributes"};
  for (int at = 0; const Role role : {variant, color, material, condition, attribute})
    each_spelling(data[sections[at++]], [&](auto& name, auto& text) { add(text, {role, name}); });
  for (const auto& [section, role] :
       {std::pair("fits", fits), {"extras", extras}, {"fillers", filler}}) {
    for (const std::string& text : as_list(data[section])) add(text, {role, text});
  }
  for (const char* section : {"vague", "vague_variants"}) {
    for (const std::string& text : as_list(data[section])) {
      if (!phrases_.contains(text)) fail(bad_setting, "{} is vague, but unknown", text);
      phrases_[text].is_vague = true;
    }
  }
  for (const auto& [name, units] : as_map(data["units"])) {
    for (const auto& [unit, size] : as_map(units)) units_[unit.text] = {name.text, as_number(size)};
  }
  for (const auto& [dimension, to] : as_map(data["conversions"])) {
    require(to.elements.size() >= 2, to, "a dimension and a factor");
    conversions_[dimension.text] = {to.elements[0].text, as_number(to.elements[1])};
  }
  for (auto& [name, unit] : units_) {
    if (const Unit* to = value_at(conversions_, unit.dimension))
      unit = {to->dimension, unit.size * to->size};
  }
  for (const auto& one : as_map(data["choices"]))
    each_spelling(one.value,
                  [&](auto& name, auto& term) { choices_[term] = {one.key.text, name}; });
  for (const char* name : {"sorts", "standards"}) append(lists_[name], as_list(data[name]));
  for (const char* name : {"colors", "regions", "markets"})
    append(lists_[name], as_list(data["code_endings"][name]));
}

Lexicon::Match Lexicon::longest_phrase(std::span<const Token> tokens) const {
  Match longest;
  std::string key;
  for (std::size_t i = 0; i < tokens.size() && (i == 0 || tokens[i].gap != Gap::pause); ++i) {
    const auto* found = value_at(phrases_, key += (i == 0 ? "" : " ") + singular(tokens[i].text));
    if (found == nullptr) break;
    const bool ends_word = i + 1 == tokens.size() || tokens[i + 1].gap != Gap::none;
    if (ends_word && !found->name.empty()) longest = {found, i + 1};
  }
  return longest;
}

bool Lexicon::is_variant(const std::string& word) const {
  return phrases_.contains(word) && phrases_.at(word).role == Role::variant;
}

bool Lexicon::is_standard(std::string_view code) const {
  return any_of(lists_.at("standards"), [&](const auto& start) { return code.starts_with(start); });
}

bool Lexicon::is_region_ending(const std::string& ending) const {
  for (std::size_t skip = 0; skip <= 2 && skip < ending.size(); ++skip) {
    if (lists("markets", ending.substr(skip))) return true;
  }
  return lists("regions", ending);
}

SharedLexicon load_lexicon(const fs::path& data_dir) {
  using namespace embedded;
  const std::array built{catalog_categories, catalog_modifiers, catalog_brands, catalog_columns};
  Texts files(built.begin(), built.end());
  const fs::path file = data_dir / "vocabulary.yaml";
  if (data_dir.empty() || !is_there(file)) {
    static const SharedLexicon built_in = std::make_shared<const Lexicon>(files);
    return built_in;
  }
  try {
    files.push_back(File::read(file).bytes);
    return std::make_shared<const Lexicon>(files);
  } catch (const std::exception& cause) {
    throw Exception(ErrorCode::bad_setting, one_line(file.string() + ": " + cause.what()));
  }
}

}  // namespace tine::shop
