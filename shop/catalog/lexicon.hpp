#pragma once

#include <unordered_map>

#include "shop/catalog/words.hpp"

namespace tine::shop {

/// What a word or phrase does in a product's title.
enum class Role {
  word,     ///< Not in the lexicon; perhaps part of a name.
  code,     ///< "HL-4570CDW", "K2", "14"
  measure,  ///< "64 GB"
  kind,     ///< "printer"
  brand,
  variant,  ///< "Pro"
  color,
  material,
  condition,  ///< "refurbished"
  attribute,  ///< "wireless"
  fits,       ///< "for"
  extras,     ///< "with"
  filler,
};

/// A kind of product. Kinds live as long as their lexicon and are compared by address.
struct Kind {
  std::string name;
  bool is_accessory = false;
  const Kind* family = nullptr;
};

/// Whether they are the same, or one is the other's family.
inline bool related(const Kind& a, const Kind& b) {
  return &a == &b || a.family == &b || b.family == &a;
}

struct Meaning {
  Role role = Role::word;
  std::string name;            ///< The usual English spelling.
  const Kind* kind = nullptr;  ///< Of a kind, or the one that a word such as "iPhone" implies.
  bool is_vague = false;       ///< The word has another everyday sense.
};

struct Unit {
  std::string dimension;
  double size = 1;
};

/// One of several ways in which a product comes, such as "oem" for its "packaging".
struct Choice {
  std::string question;
  std::string answer;
};

/// What a header name may stand for.
struct ColumnClaim {
  std::string field;
  std::size_t rank = 0;  ///< Among that field's names. Lower is better.
};

/// The vocabulary of the files in data/, and of the user's.
class Lexicon {
 public:
  struct Match {
    const Meaning* meaning = nullptr;
    std::size_t tokens = 0;
  };

  /// Throws if a file is not valid.
  explicit Lexicon(const Texts& files);

  std::uint64_t fingerprint() const { return fingerprint_; }

  std::span<const ColumnClaim> claims_of(const std::string& squeezed_name) const;

  /// The longest known phrase that starts `tokens` and does not end inside a word.
  Match longest_phrase(std::span<const Token> tokens) const;

  /// Null if `word` is no unit.
  const Unit* unit(const std::string& word) const { return value_at(units_, singular(word)); }

  bool is_variant(const std::string& word) const;

  /// Null for a term that answers none.
  const Choice* choice(const std::string& term) const { return value_at(choices_, term); }

  /// Whether a code names a standard that many products meet, such as "cat5e".
  bool is_standard(std::string_view code) const;

  /// For a section that is a plain list, such as "sorts" or the "colors" of code endings.
  bool lists(std::string_view section, const std::string& word) const {
    return contains(lists_.at(section), word);
  }
  bool is_region_ending(const std::string& ending) const;

 private:
  void add(std::string_view phrase, const Meaning& meaning);
  void add_categories(const Yaml& data);
  void add_modifiers(const Yaml& data);

  std::uint64_t fingerprint_ = 0;
  std::unordered_map<std::string, std::vector<ColumnClaim>> claims_;
  std::unordered_map<std::string, Kind> kinds_;
  /// The starts of longer phrases are here too, with no name.
  std::unordered_map<std::string, Meaning> phrases_;
  std::unordered_map<std::string, Unit> units_;
  std::unordered_map<std::string, Unit> conversions_;  ///< By dimension.
  std::unordered_map<std::string, Choice> choices_;
  std::map<std::string_view, Texts> lists_;
};

using SharedLexicon = std::shared_ptr<const Lexicon>;

/// The files in data/, and the folder's vocabulary.yaml. Throws `bad_setting` if that is not valid.
SharedLexicon load_lexicon(const fs::path& data_dir = {});

}  // namespace tine::shop
