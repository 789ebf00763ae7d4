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

#include "shop/catalog/item.hpp"
#include "shop/catalog/postings.hpp"

namespace tine::shop {

/// What an item is filed under.
enum class Facet { word, brand, phrase_end, id, platform, accessory };

class ImageWriter {
 public:
  explicit ImageWriter(std::ostream& out) : out_(out) {}

  void add(Item item);

  /// `revision` names the items, so that a reader can tell that they are still the current ones.
  void finish(std::uint64_t revision);

 private:
  void index(const Item& item, Position position);
  void write(std::string_view bytes);
  template <class T>
  std::uint64_t write_array(std::span<const T> array);

  std::ostream& out_;
  std::uint64_t written_ = 0;
  std::vector<std::uint64_t> starts_;
  std::set<std::string> platforms_;
  PostingsBuilder postings_;
};

class Image {
 public:
  /// `bytes` stay valid as long as `owner`. Empty if they are no whole image made by this build
  /// with this vocabulary.
  static std::optional<Image> open(std::string_view bytes, std::shared_ptr<const void> owner);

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
