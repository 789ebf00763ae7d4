#pragma once

#include <deque>

#include "shop/common.hpp"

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

}  // namespace tine::shop
