#include "shop/catalog/lexicon.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include <yaml-cpp/yaml.h>

#include "protocols/digest.hpp"
#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine::embedded {
extern const std::string_view catalog_brands;
extern const std::string_view catalog_categories;
extern const std::string_view catalog_columns;
extern const std::string_view catalog_modifiers;
}  // namespace tine::embedded

namespace tine::shop {
namespace {

/// Calls `use(name, spelling)` for each key of `section` and for each spelling in its list.
template <class Use>
void each_spelling(const YAML::Node& section, const Use& use) {
  for (const auto& entry : section) {
    const auto name = entry.first.Scalar();
    use(name, name);
    if (entry.second.IsScalar()) use(name, entry.second.Scalar());
    for (const auto& spelling : entry.second) use(name, spelling.Scalar());
  }
}

void check_sections(const YAML::Node& data) {
  static const std::set<std::string> sections{
      "accessories",    "attributes", "brands",   "choices",    "code_endings", "colors",
      "columns",        "conditions", "extras",   "families",   "fillers",      "fits",
      "lines",          "materials",  "products", "standards",  "units",        "vague",
      "vague_variants", "variants",   "version",  "conversions"};
  if (!data.IsMap()) throw std::runtime_error("it must be a map of sections, such as products");
  if (data["version"] && data["version"].Scalar() != "1")
    throw std::runtime_error("this build reads vocabularies of version 1");
  for (const auto& section : data) {
    if (!sections.contains(section.first.Scalar()))
      throw std::runtime_error("there is no section " + section.first.Scalar());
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
    const YAML::Node data = YAML::Load(text);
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

void Lexicon::mark_vague(const YAML::Node& words) {
  for (const auto& word : words) {
    const auto found = phrases_.find(word.Scalar());
    if (found == phrases_.end()) throw std::runtime_error(word.Scalar() + " is vague, but unknown");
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

void Lexicon::add_categories(const YAML::Node& data) {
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

void Lexicon::add_modifiers(const YAML::Node& data) {
  const auto add_groups = [&](const char* section, Role role) {
    each_spelling(data[section], [&](auto& name, auto& spelling) { add(spelling, {role, name}); });
  };
  const auto add_list = [&](const char* section, Role role) {
    for (const auto& word : data[section]) add(word.Scalar(), {role, word.Scalar()});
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
  for (const auto& dimension : data["units"]) {
    for (const auto& unit : dimension.second) {
      units_[unit.first.Scalar()] = {dimension.first.Scalar(), unit.second.as<double>()};
    }
  }
  for (const auto& conversion : data["conversions"])
    conversions_[conversion.first.Scalar()] = {conversion.second[0].Scalar(),
                                               conversion.second[1].as<double>()};
  for (auto& [name, unit] : units_) {
    if (const auto to = conversions_.find(unit.dimension); to != conversions_.end())
      unit = {to->second.dimension, unit.size * to->second.size};
  }
  for (const auto& question : data["choices"]) {
    each_spelling(question.second, [&](auto& answer, auto& term) {
      choices_[term] = {question.first.Scalar(), answer};
    });
  }
  for (const auto& start : data["standards"]) standards_.push_back(start.Scalar());
  const auto endings = data["code_endings"];
  if (!endings) return;
  for (const auto& ending : endings["colors"]) color_endings_.insert(ending.Scalar());
  for (const auto& ending : endings["regions"]) region_endings_.insert(ending.Scalar());
  for (const auto& ending : endings["markets"]) market_endings_.insert(ending.Scalar());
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
    const std::ifstream stream(file);
    if (!stream) throw std::runtime_error("cannot be read");
    files.push_back((std::ostringstream() << stream.rdbuf()).str());
    return std::make_shared<const Lexicon>(files);
  } catch (const std::exception& cause) {
    throw Exception(ErrorCode::bad_setting, one_line(file.string() + ": " + cause.what()));
  }
}

}  // namespace tine::shop
