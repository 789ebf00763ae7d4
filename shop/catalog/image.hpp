#pragma once

// A catalogue's items and postings as one block of bytes, which is searched where it lies: in
// memory, or mapped from a file. It is derived from the items and the vocabulary, and is made again
// whenever either changes, so its layout is no promise.

#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <string_view>
#include <vector>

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

class ImageWriter {
 public:
  ImageWriter(std::ostream& out, const Lexicon& lexicon) : out_(out), lexicon_(lexicon) {}

  void add(Item item);

  /// `revision` names the items, so that a reader can tell that they are still the current ones.
  void finish(std::uint64_t revision);

 private:
  void index(const Item& item, Position position);
  void write(std::string_view bytes);
  template <class T>
  std::uint64_t write_array(std::span<const T> array);

  std::ostream& out_;
  const Lexicon& lexicon_;
  std::uint64_t written_ = 0;
  std::vector<std::uint64_t> starts_;
  std::set<std::string> platforms_;
  PostingsBuilder postings_;
};

class Image {
 public:
  /// `bytes` stay valid as long as `owner`. Empty if they are no whole image made by this build
  /// with this vocabulary.
  static std::optional<Image> open(std::string_view bytes, std::shared_ptr<const void> owner,
                                   const Lexicon& lexicon);

  std::uint64_t revision() const { return revision_; }
  /// Equal for the same items in the same order. It reads them all.
  std::uint64_t digest_of_items() const;
  std::size_t size() const { return starts_.size(); }
  const std::vector<std::string>& platforms() const { return platforms_; }

  /// Throws `storage` if the bytes are damaged.
  Item item(Position position) const;
  Run find(Facet facet, std::string_view text) const;

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
  std::string_view items_;
  std::uint64_t revision_ = 0;
  std::span<const std::uint64_t> starts_;
  std::vector<std::string> platforms_;
  Postings postings_;
};

}  // namespace tine::shop
