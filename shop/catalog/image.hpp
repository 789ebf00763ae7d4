#pragma once

// A catalogue's items and postings as one block of bytes, which is searched where it lies: in
// memory, or mapped from a file. It is derived from the items and the vocabulary, and is made again
// whenever either changes, so its layout is no promise.

#include <ostream>

#include "shop/catalog/postings.hpp"
#include "shop/catalog/profile.hpp"

namespace tine::shop {

/// What an item is filed under.
enum class Facet {
  word,
  gist,        ///< That of a term, in the description too.
  brand,       ///< In its column, or at the start of the title.
  phrase_end,  ///< An unknown word that ends a phrase.
  title,
  shelf,  ///< The category column.
  id,
  platform,
  accessory
};

/// The texts under which a profile is filed as `Facet::word`, each with its weight in a search: 1,
/// or less for a piece of a word. Some come more than once.
std::vector<std::pair<std::string, float>> keys_of(const Profile& profile);

/// Gives each item in turn to `use`.
using EachItem = std::function<void(const std::function<void(Item)>& use)>;

/// `revision` names the items, so that a reader can tell that they are still the current ones.
void write_image(std::ostream& out, const EachItem& items, const Lexicon& lexicon,
                 std::uint64_t revision);

class Image {
 public:
  /// `bytes` stay valid as long as `owner`. Empty if they are no whole image made by this build
  /// with this vocabulary.
  static std::optional<Image> open(std::string_view bytes, std::shared_ptr<const void> owner,
                                   const Lexicon& lexicon);

  std::uint64_t revision() const { return revision_; }
  /// Equal for the same items in the same order. It reads them all.
  std::uint64_t digest_of_items() const { return digest(items_); }
  std::size_t size() const { return starts_.size(); }
  const Texts& platforms() const { return platforms_; }

  /// Throws `storage` if the bytes are damaged.
  Item item(Position position) const;
  Run with(std::string_view text, Facet facet = Facet::word) const;

 private:
  std::shared_ptr<const void> owner_;
  std::string_view items_;
  std::uint64_t revision_ = 0;
  std::span<const std::uint64_t> starts_;
  Texts platforms_;
  Postings postings_;
};

}  // namespace tine::shop
