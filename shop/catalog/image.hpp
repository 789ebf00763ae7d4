#pragma once

// A catalogue's items and postings as one block of bytes, which is searched where it lies: in
// memory, or mapped from a file. It is derived from the items and the vocabulary, and is made again
// whenever either changes, so its layout is no promise.

#include <deque>
#include <ostream>

#include "shop/catalog/profile.hpp"

namespace tine::shop {

/// An item's place in the catalogue.
using Position = std::uint32_t;

/// Rising, without repeats.
using Run = std::span<const Position>;

/// For every key, the items that have it: a hash table and one array, so that both can be used
/// straight from a file. Keys are 64-bit hashes.
struct Postings {
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t begin = 0;
    std::uint32_t count = 0;  ///< Zero marks a free slot.
  };

  Run find(std::uint64_t key) const;

  std::span<const Slot> slots;  ///< A power of two.
  Run positions;
};

class PostingsBuilder {
 public:
  /// Positions must not fall from call to call.
  void add(std::uint64_t key, Position position);

  /// Call once, after the last `add`. The result is valid as long as this builder.
  Postings seal();

 private:
  struct Entry {
    std::uint32_t number = 0;
    Position position = 0;
  };

  /// Until sealed, a slot's `count` is its key's number, from 1, and `begin` its last position.
  std::vector<Postings::Slot> slots_ = std::vector<Postings::Slot>(64);
  std::uint32_t keys_ = 0;
  std::deque<Entry> entries_;
  std::vector<Position> positions_;
};

/// The positions of `few` that `many` has too.
std::vector<Position> intersect(Run few, Run many);

inline bool has_item(Run run, Position item) {
  return std::ranges::binary_search(run, item);
}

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

using UseItem = std::function<void(Item)>;
/// Gives each item in turn to `use`.
using EachItem = std::function<void(const UseItem& use)>;

/// `revision` names the items, so that a reader can tell that they are still the current ones.
void write_image(std::ostream& out, const EachItem& items, const Lexicon& lexicon,
                 std::uint64_t revision);

class Image {
 public:
  /// `owner` keeps `bytes` valid. Empty unless they are a whole image by this build and vocabulary.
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
