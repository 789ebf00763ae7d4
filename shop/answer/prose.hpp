#pragma once

#include "shop/answer/ledger.hpp"

namespace tine::shop {

/// A word of an answer that some offers have in their title, or their shop's name.
struct Name {
  enum class Sort { word, trait, brand, code, shop };
  enum class Place { subject, compared, aside };

  std::size_t begin = 0;
  std::size_t end = 0;
  Sort sort = Sort::word;
  OfferSet has;       ///< The offers that it may be said of.
  OfferSet means;     ///< Those that it singles out. None for a mere word.
  OfferSet excludes;  ///< Those that it cannot be said of.
  bool is_kind = false;
  Place place = Place::subject;

  bool is_shop() const { return sort == Sort::shop; }
  bool is_subject() const { return place == Place::subject && means.any(); }
};

using Names = std::vector<Name>;

/// In order.
Names find_names(std::string_view text, const Ledger& ledger);

/// Those of `offers` that the names, all of products or all of shops, do not rule out.
OfferSet left_by(std::span<const Name> names, OfferSet offers);

/// Whether a subject among them is a brand or a code, and not just a kind or a trait.
bool names_a_model(const Names& names);

/// The offers that the subjects among them are about.
OfferSet meant_by(std::span<const Name> names);

/// A part of a sentence that makes one statement.
struct Segment {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t sentence = 0;
  /// The one before it or, at the start of a line, the last of the line that it stands under.
  std::optional<std::size_t> previous;
  Names products;
  Names shops;
  std::vector<Figure> figures;
  bool is_bare = false;  ///< It has nothing but names, figures and glue.
};

/// An answer, taken apart.
class Prose {
 public:
  Prose(std::string_view markdown, const Ledger& ledger);

  const Cues& cues() const { return cues_; }
  const std::vector<Segment>& segments() const { return segments_; }

  std::string_view text_of(const auto& part) const { return slice(text_, part.begin, part.end); }
  /// Without its figures, the cues beside them and the names that tell offers apart.
  std::string_view words_of(const Segment& part) const {
    return slice(words_, part.begin, part.end);
  }
  bool has(Signal signal, const Segment& segment) const {
    return cues_.has(signal, words_of(segment));
  }

  /// Whether it is bare without those words and the cues beside its figures.
  bool is_bare_but_for(std::initializer_list<Signal> signals, const Segment& segment) const;

  /// The segments of its sentence.
  std::span<const Segment> sentence_of(const Segment& segment) const;
  const Segment* before(const Segment& segment) const {
    return segment.previous ? &segments_[*segment.previous] : nullptr;
  }
  /// Null at the start of a sentence.
  const Segment* leading_up_to(const Segment& segment) const;
  /// The last character of its sentence.
  char stop_of(const Segment& segment) const { return text_[sentence_of(segment).back().end - 1]; }

 private:
  void add_line(std::size_t begin, std::size_t end, std::optional<std::size_t> parent);
  bool ties(std::size_t begin, std::size_t end) const;
  void add_segment(Segment segment);
  void place(Names& names, const Segment& segment) const;
  static bool says_nothing(std::string_view leftover);
  bool is_bare(std::size_t from, std::size_t to) const {
    return says_nothing(slice(leftover_, from, to));
  }

  std::string text_;
  std::vector<Figure> figures_;
  Names names_;
  const Cues& cues_;
  std::string words_;     ///< As `words_of` gives them, each in its place.
  std::string leftover_;  ///< Likewise, what is neither a name nor a figure nor glue.
  std::vector<Segment> segments_;
  std::size_t sentences_ = 0;
};

/// Markdown as plain text of plain width. Lists and headings keep their marks, and each cell of a
/// table with a number becomes an item of a list, after its row's labels and its column's name.
std::string without_markup(std::string_view markdown);

}  // namespace tine::shop
