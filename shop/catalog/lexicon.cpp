#include "shop/catalog/lexicon.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "tine/error.hpp"
#include "tine/file.hpp"
#include "tine/text.hpp"

namespace tine::embedded {
extern const std::string_view catalog_brands;
extern const std::string_view catalog_categories;
extern const std::string_view catalog_columns;
extern const std::string_view catalog_modifiers;
}  // namespace tine::embedded

namespace tine::shop {
namespace {

[[noreturn]] void refuse_yaml(const Yaml& value, const std::string& wanted) {
  throw std::runtime_error("line " + std::to_string(value.line) + ": this must be " + wanted);
}

const std::vector<Yaml::Entry>& as_map(const Yaml& map) {
  if (!map.elements.empty()) refuse_yaml(map, "a map");
  return map.entries;
}

const std::vector<Yaml>& as_list(const Yaml& list) {
  if (!list.entries.empty()) refuse_yaml(list, "a list");
  return list.elements;
}

double as_number(const Yaml& value) {
  double number = 0;
  std::istringstream text(value.text);
  if (!(text >> number) || !text.eof()) refuse_yaml(value, "a number");
  return number;
}

/// Calls `use(name, spelling)` for each key of `section` and for each spelling in its list.
template <class Use>
void each_spelling(const Yaml& section, const Use& use) {
  for (const auto& [name, spellings] : as_map(section)) {
    use(name.text, name.text);
    if (spellings.kind == Yaml::Kind::text) use(name.text, spellings.text);
    for (const Yaml& spelling : as_list(spellings)) use(name.text, spelling.text);
  }
}

void check_sections(const Yaml& data) {
  static const std::set<std::string> sections{
      "accessories",    "attributes", "brands",   "choices",    "code_endings", "colors",
      "columns",        "conditions", "extras",   "families",   "fillers",      "fits",
      "lines",          "materials",  "products", "standards",  "units",        "vague",
      "vague_variants", "variants",   "version",  "conversions"};
  if (data.kind != Yaml::Kind::map)
    throw std::runtime_error("it must be a map of sections, such as products");
  if (data["version"].kind != Yaml::Kind::nothing && data["version"].text != "1")
    throw std::runtime_error("this build reads vocabularies of version 1");
  for (const auto& section : data.entries) {
    if (!sections.contains(section.key.text))
      throw std::runtime_error("there is no section " + section.key.text);
  }
}

void extend_key(std::string& key, const Token& token) {
  if (!key.empty()) key += ' ';
  key += singular(token.text);
}

}  // namespace

bool related(const Kind& a, const Kind& b) {
  return &a == &b || a.family == &b || b.family == &a;
}

Lexicon::Lexicon(const std::vector<std::string>& files) {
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
      if (&name != &field && std::ranges::count(claims, field, &ColumnClaim::field) == 0)
        claims.push_back({field, ranks[field]++});
    });
  }
}

std::span<const ColumnClaim> Lexicon::claims_of(const std::string& squeezed_name) const {
  const auto found = claims_.find(squeezed_name);
  if (found == claims_.end()) return {};
  return found->second;
}

Kind& Lexicon::kind(const std::string& name) {
  const auto found = kinds_.find(name);
  if (found == kinds_.end())
    throw std::runtime_error(name + " is under neither products nor accessories");
  return found->second;
}

void Lexicon::mark_vague(const Yaml& words) {
  for (const auto& word : as_list(words)) {
    const auto found = phrases_.find(word.text);
    if (found == phrases_.end()) throw std::runtime_error(word.text + " is vague, but unknown");
    found->second.is_vague = true;
  }
}

void Lexicon::add(std::string_view phrase, const Meaning& meaning) {
  std::string key;
  for (const auto& token : tokenize(phrase)) {
    extend_key(key, token);
    phrases_.try_emplace(key);
  }
  phrases_[key] = meaning;
}

void Lexicon::add_categories(const Yaml& data) {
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
  mark_vague(data["vague"]);
}

void Lexicon::add_modifiers(const Yaml& data) {
  const auto add_groups = [&](const char* section, Role role) {
    each_spelling(data[section], [&](auto& name, auto& spelling) { add(spelling, {role, name}); });
  };
  const auto add_list = [&](const char* section, Role role) {
    for (const auto& word : as_list(data[section])) add(word.text, {role, word.text});
  };
  add_groups("variants", Role::variant);
  mark_vague(data["vague_variants"]);
  add_groups("colors", Role::color);
  add_groups("materials", Role::material);
  add_groups("conditions", Role::condition);
  add_groups("attributes", Role::attribute);
  add_list("fits", Role::fits);
  add_list("extras", Role::extras);
  add_list("fillers", Role::filler);
  for (const auto& [dimension, units] : as_map(data["units"])) {
    for (const auto& [unit, size] : as_map(units))
      units_[unit.text] = {dimension.text, as_number(size)};
  }
  for (const auto& [dimension, to] : as_map(data["conversions"])) {
    if (to.elements.size() < 2) refuse_yaml(to, "a dimension and a factor");
    conversions_[dimension.text] = {to.elements[0].text, as_number(to.elements[1])};
  }
  for (auto& [name, unit] : units_) {
    if (const auto to = conversions_.find(unit.dimension); to != conversions_.end())
      unit = {to->second.dimension, unit.size * to->second.size};
  }
  for (const auto& question : as_map(data["choices"])) {
    each_spelling(question.value,
                  [&](auto& answer, auto& term) { choices_[term] = {question.key.text, answer}; });
  }
  for (const auto& start : as_list(data["standards"])) standards_.push_back(start.text);
  const Yaml& endings = data["code_endings"];
  for (const auto& ending : as_list(endings["colors"])) color_endings_.insert(ending.text);
  for (const auto& ending : as_list(endings["regions"])) region_endings_.insert(ending.text);
  for (const auto& ending : as_list(endings["markets"])) market_endings_.insert(ending.text);
}

Lexicon::Match Lexicon::longest_phrase(std::span<const Token> tokens) const {
  Match longest;
  std::string key;
  for (std::size_t i = 0; i < tokens.size() && (i == 0 || tokens[i].gap != Gap::pause); ++i) {
    extend_key(key, tokens[i]);
    const auto found = phrases_.find(key);
    if (found == phrases_.end()) break;
    const bool ends_word = i + 1 == tokens.size() || tokens[i + 1].gap != Gap::none;
    if (ends_word && !found->second.name.empty()) longest = {&found->second, i + 1};
  }
  return longest;
}

const Unit* Lexicon::unit(const std::string& word) const {
  const auto found = units_.find(singular(word));
  return found == units_.end() ? nullptr : &found->second;
}

bool Lexicon::is_variant(const std::string& word) const {
  const auto found = phrases_.find(word);
  return found != phrases_.end() && found->second.role == Role::variant;
}

const Choice* Lexicon::choice(const std::string& term) const {
  const auto found = choices_.find(term);
  return found == choices_.end() ? nullptr : &found->second;
}

bool Lexicon::is_standard(std::string_view code) const {
  return std::ranges::any_of(standards_,
                             [&](const auto& start) { return code.starts_with(start); });
}

bool Lexicon::is_region_ending(const std::string& ending) const {
  for (std::size_t skip = 0; skip <= 2 && skip < ending.size(); ++skip) {
    if (market_endings_.contains(ending.substr(skip))) return true;
  }
  return region_endings_.contains(ending);
}

SharedLexicon load_lexicon(const std::filesystem::path& data_dir) {
  std::vector files{std::string(embedded::catalog_categories),
                    std::string(embedded::catalog_modifiers), std::string(embedded::catalog_brands),
                    std::string(embedded::catalog_columns)};
  const std::filesystem::path file = data_dir / "vocabulary.yaml";
  if (std::error_code ignored; data_dir.empty() || !exists(file, ignored)) {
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
