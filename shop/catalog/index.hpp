#pragma once

#include "shop/catalog/image.hpp"

namespace tine::shop {

class Index;

/// An item or a name, as it is compared with others.
struct Entry {
  Entry(Item stored, const Index& index, Position at = 0);

  Position position;
  Item item;
  Profile profile;
  std::vector<float> rarities;  ///< Of the profile's words.
  std::string summary;  ///< The letters that start the description, where shops repeat the model.
};

/// Items that count for, or against, a search.
struct Lead {
  Run items;
  float weight = 0;
};

/// Finds items by their words, and knows how this catalogue uses each word. Any thread may use it.
class Index : public Image {
 public:
  Index(Image image, SharedLexicon words) : Image(std::move(image)), lexicon_(std::move(words)) {}

  const Lexicon& lexicon() const { return *lexicon_; }
  const SharedLexicon& shared_lexicon() const { return lexicon_; }

  /// Reading an item costs more than judging it, so recent ones are kept.
  std::shared_ptr<const Entry> entry(Position position) const;

  /// One for each of the profile's keys, weighted by rarity.
  std::vector<Lead> leads_of(const Profile& profile) const;

  /// From near 0 for a word that all items have, to 1 for one that none has.
  float rarity(std::string_view word) const;

  /// How often an item with that word has it as its brand, or at the end of a phrase.
  float share(std::string_view word, Facet facet) const;

  /// The share of `some` that is among `others`, from a sample.
  static float overlap(Run some, Run others);

  /// Items by the sum of their leads, best first. It starts from the rarest leads, as many as hold
  /// `budget` items together, and from the items that have most of the others.
  static std::vector<std::pair<float, Position>> rank(std::vector<Lead> leads, std::size_t budget);

 private:
  SharedLexicon lexicon_;
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<const Entry>> kept_{std::min(size() + 1, 16'384UL)};
};

/// The reasons for which a search rejects an item.
namespace reason {
inline constexpr std::string_view accessory = "accessory";
inline constexpr std::string_view beyond_limit = "beyond_limit";
inline constexpr std::string_view not_relevant = "not_relevant";
inline constexpr std::string_view other_brand = "other_brand";
inline constexpr std::string_view other_category = "other_category";
inline constexpr std::string_view other_currency = "other_currency";
inline constexpr std::string_view other_model = "other_model";
inline constexpr std::string_view other_platform = "other_platform";
inline constexpr std::string_view other_variant = "other_variant";
inline constexpr std::string_view out_of_stock = "out_of_stock";
inline constexpr std::string_view over_max_price = "over_max_price";
inline constexpr std::string_view under_min_price = "under_min_price";
inline constexpr std::string_view under_min_rating = "under_min_rating";
inline constexpr std::string_view unknown_price = "unknown_price";
inline constexpr std::string_view unknown_rating = "unknown_rating";

/// Whether the item is not the one sought. The other reasons say that it failed a filter.
inline bool is_mismatch(std::string_view why) {
  return why == accessory || why == not_relevant ||
         (why.starts_with("other_") && why != other_currency);
}
}  // namespace reason

/// How well an item answers a search.
struct Verdict {
  std::shared_ptr<const Entry> entry;
  float score = 0;
  std::string_view reason;  ///< Why it is removed. Empty for a candidate.
  std::string doubt;        ///< Of a candidate that is not sure: why.
  bool is_near = false;     ///< It is removed, but worth a mention if there is no candidate.
};

inline std::string_view wrong_kind(const Profile& item) {
  return item.is_accessory() ? reason::accessory : reason::other_category;
}

}  // namespace tine::shop
