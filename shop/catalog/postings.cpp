#include "shop/catalog/postings.hpp"

#include <numeric>

namespace tine::shop {
namespace {

/// The key's slot, or the free one where it belongs. It ends in a damaged table too.
std::size_t slot_of(std::span<const Postings::Slot> slots, std::uint64_t key) {
  const std::size_t mask = slots.size() - 1;
  std::size_t at = key & mask;
  for (std::size_t left = mask; left > 0 && slots[at].count != 0 && slots[at].key != key; --left)
    at = (at + 1) & mask;
  return at;
}

}  // namespace

Run Postings::find(std::uint64_t key) const {
  const Slot& slot = slots[slot_of(slots, key)];
  if (slot.key != key || std::size_t{slot.begin} + slot.count > positions.size()) return {};
  return positions.subspan(slot.begin, slot.count);
}

void PostingsBuilder::add(std::uint64_t key, Position position) {
  Postings::Slot& slot = slots_[slot_of(slots_, key)];
  if (slot.count != 0 && slot.begin == position) return;
  slot = {key, position, slot.count == 0 ? ++keys_ : slot.count};
  entries_.push_back({slot.count, position});
  if (keys_ <= slots_.size() / 4 * 3) return;
  for (const auto& old : std::exchange(slots_, std::vector<Postings::Slot>(slots_.size() * 2))) {
    if (old.count != 0) slots_[slot_of(slots_, old.key)] = old;
  }
}

Postings PostingsBuilder::seal() {
  std::vector<std::uint32_t> ends(keys_ + 1);
  for (const Entry& entry : entries_) ++ends[entry.number];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  positions_.resize(entries_.size());
  for (const Entry& entry : std::exchange(entries_, {}))
    positions_[ends[entry.number]++] = entry.position;
  for (auto& [key, begin, count] : slots_) {
    if (count == 0) continue;
    begin = ends[count - 1];
    count = ends[count] - begin;
  }
  return {slots_, positions_};
}

std::vector<Position> intersect(Run few, Run many) {
  if (few.size() > many.size()) std::swap(few, many);
  std::vector<Position> both;
  for (const Position position : few) {
    // Galloping: the next match is seldom far from the last.
    std::size_t reach = 1;
    while (reach < many.size() && many[reach] < position) reach *= 2;
    const Run near = many.first(std::min(reach + 1, many.size()));
    many = many.subspan(std::ranges::lower_bound(near, position) - near.begin());
    if (many.empty()) break;
    if (many.front() == position) both.push_back(position);
  }
  return both;
}

}  // namespace tine::shop
