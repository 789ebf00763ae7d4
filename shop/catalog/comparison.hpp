#pragma once

#include <boost/describe/enum.hpp>

#include "shop/catalog/index.hpp"

namespace tine::shop {

// The inputs of the fitted model. Each list has three parts: those that may only raise a score,
// those that may only lower it, and those that may do either.

/// What one side has, and the other has or lacks.
BOOST_DEFINE_ENUM_CLASS(Trace, name_coverage, is_whole, in_summary, lacks_key, lacks_code_part,
                        lacks_mark, lacks_variant, lacks_later_variant, lacks_lead, lacks_name_word,
                        lacks_own_word, lacks_letter, lacks_letters, lacks_digits, lacks_start,
                        lacks_bundle, lacks_accessory, coverage, letter_coverage, opening,
                        harmless_ending, lacks_code, lacks_number, lacks_adjective,
                        lacks_name_words, lacks_words, lacks_kind, lacks_attribute, lacks_color,
                        lacks_measure, lacks_choice, lacks_neighbour, lacks_opening, lacks_noun,
                        lacks_last_code, has_key, length)

/// What holds of both.
BOOST_DEFINE_ENUM_CLASS(Bond, key, model, last_word, lead, rarest, other_ending, other_digits,
                        other_key, other_code, other_word, other_count, other_color, other_measure,
                        other_choice, other_brand, other_kind, other_model, other_use, other_price,
                        other_head, codes, words, name_run, measures, colors, kind, common_run,
                        near_code, catalog_size)

inline constexpr std::size_t trace_count = static_cast<std::size_t>(Trace::length) + 1;
inline constexpr std::size_t bond_count = static_cast<std::size_t>(Bond::catalog_size) + 1;

/// Aligns the words of two entries, and says what speaks for and against their being one product.
class Comparison {
 public:
  struct Side {
    float& operator[](Trace trace) { return traces[static_cast<std::size_t>(trace)]; }
    float operator[](Trace trace) const { return traces[static_cast<std::size_t>(trace)]; }
    bool has_any(auto... some) const { return ((*this)[some] + ...) > 0; }

    const Term& term(std::size_t at) const { return profile.terms[profile.words[at].term]; }
    std::string_view text(std::size_t at) const { return profile.text_of(profile.words[at]); }
    /// The word that holds that place of the letters.
    std::size_t word_at(std::size_t place) const {
      return &profile.word_at(place) - profile.words.data();
    }
    bool is_lettered_code(std::size_t at) const;

    const Entry& entry;
    const Profile& profile = entry.profile;
    /// For each word: 1 if the other side has it, and less for a near spelling.
    std::vector<float> met = std::vector<float>(profile.words.size());
    std::vector<std::size_t> partners = std::vector(met.size(), npos);
    std::vector<std::string_view> telling;  ///< Words of its name that the other lacks.
    bool is_carried_on = false;             ///< By a letter or a digit: "Theta S", "AirPods Pro 2".
    bool lacks_condition = false;           ///< It says "used", and the other does not.
    float whole_key = 0;  ///< Like `Bond::key`, of the codes that the other has in full.
    std::array<float, trace_count> traces{};
  };

  Comparison(const Entry& a, const Entry& b, const Index& index);

  float operator[](Bond bond) const { return bonds_[static_cast<std::size_t>(bond)]; }
  bool has_any(auto... some) const { return ((*this)[some] + ...) > 0; }

  /// The traces of one side, those of the other, and the bonds.
  std::vector<float> inputs(bool from_second = false) const;

  /// By a long code, which outweighs what the words around it say.
  bool is_tied(bool by_whole_code = false) const;

  Side first;
  Side second;
  /// Why they cannot be one product whatever else they share, or "".
  std::string_view contradiction;
  /// Whether `second` has the name of `first` only as what it is made for.
  bool is_made_for = false;

 private:
  float& bond(Bond bond) { return bonds_[static_cast<std::size_t>(bond)]; }
  static void raise_to(float& value, float least) { value = std::max(value, least); }
  void align();
  void match_code(Side& own, std::size_t at, Side& other);
  void compare_starts();
  void trace(Side& own, const Side& other);
  void trace_swap(const Side& own, std::size_t at, bool follows_name, const Side& other);
  void trace_lack(Side& own, std::size_t at, bool is_in_name, const Side& other);
  void compare_facts();
  std::string_view find_contradiction() const;

  const Index& index_;
  const Lexicon& lexicon_ = index_.lexicon();
  std::array<float, bond_count> bonds_{};
};

/// A small network with one hidden layer. Its score is the log of the odds.
struct Scorer {
  float operator()(std::span<const float> inputs) const;

  /// A unit's sum, with its bias.
  static float weigh(std::span<const float> inputs, const std::vector<float>& unit);

  /// The first unit passes every sum, and the others those above zero.
  static bool is_active(std::size_t unit, float sum) { return unit == 0 || sum > 0; }

  /// Each has a weight for every input, then its bias, then the weight of its output.
  std::vector<std::vector<float>> units;
};

struct Weights {
  /// From data/weights.json, which bench/benchmarks/catalog_fit.cpp writes.
  static const Weights& fitted();

  Scorer name;   ///< Is this offer the named product?
  Scorer field;  ///< The same again, knowing how the other offers did.
  Scorer pair;   ///< Are these two offers one product?
};

}  // namespace tine::shop
