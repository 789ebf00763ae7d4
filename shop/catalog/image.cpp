#include "shop/catalog/image.hpp"

#include <bit>
#include <cstring>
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

/// Raise it with any change to the layout, or to the words under which an item is filed.
constexpr std::uint64_t image_version = 6;

/// Ends each text. No stored text holds one.
constexpr char text_end = '\0';

struct Section {
  std::uint64_t begin = 0;
  std::uint64_t count = 0;
};

struct Footer {
  Section platforms, starts, slots, positions;
  std::uint64_t revision = 0;
  std::uint64_t maker = 0;
};

std::uint64_t maker_of(const Lexicon& lexicon) {
  return digest(TINE_VERSION, lexicon.fingerprint() + image_version);
}

std::uint64_t key_of(Facet facet, std::string_view text) {
  return digest(text, static_cast<std::uint64_t>(facet));
}

std::string take_text(std::string_view& rest) {
  const std::size_t end = rest.find(text_end);
  if (end == npos)
    fail(ErrorCode::storage, "catalog.index is damaged; delete it, and it is made again");
  std::string text(rest.substr(0, end));
  rest.remove_prefix(end + 1);
  return to_utf8(std::move(text));
}

/// Calls `file(facet, text)` for all that the item is found by.
void file_item(const Item& item, const Lexicon& lexicon, const auto& file) {
  file(Facet::id, item.id);
  file(Facet::platform, fold(item.platform));
  const Profile profile(item, lexicon);
  file(Facet::title, squeeze(item.title));
  if (!item.gtin.empty()) file(Facet::word, item.gtin);
  if (!item.category.empty()) file(Facet::shelf, item.category);
  if (!profile.brand.empty()) file(Facet::brand, profile.brand);
  if (profile.is_accessory()) file(Facet::accessory, "");
  for (const auto& [key, weight] : keys_of(profile)) file(Facet::word, key);
  for (const Term& term : profile.title()) {
    if (term.role != Role::word) continue;
    if (const std::string gist = term.gist(); gist != term.text) file(Facet::gist, gist);
    if (may_be_noun(term) && none_of(rest_of_phrase(profile.title(), term), may_be_noun))
      file(Facet::phrase_end, term.text);
  }
  for (const std::string* text : {&item.category, &item.description, &item.attributes}) {
    for (const Term& term : Reading(*text, lexicon).terms) {
      if (!term.is_function_word()) file(Facet::gist, term.gist());
    }
  }
}

template <class T>
bool read_array(std::string_view bytes, Section section, std::span<const T>& array) {
  if (section.begin > bytes.size() || section.begin % alignof(T) != 0 ||
      section.count > (bytes.size() - section.begin) / sizeof(T))
    return false;
  array = {reinterpret_cast<const T*>(bytes.data() + section.begin), section.count};
  return true;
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
  for (const auto [number, item] : std::exchange(entries_, {})) positions_[ends[number]++] = item;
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

std::vector<std::pair<std::string, float>> keys_of(const Profile& profile) {
  constexpr float piece_weight = 0.4F;
  std::vector<std::pair<std::string, float>> keys;
  for (const Term& term : profile.terms) {
    if (!term.is_function_word()) keys.emplace_back(term.text, 1);
    // Without its ending.
    if (term.role == Role::code)
      keys.emplace_back(term.text.substr(0, term.text.find_last_of(digits) + 1), 1);
  }
  for (const Kind* kind : {profile.kind, profile.shelf}) {
    for (; kind != nullptr; kind = kind->family) keys.emplace_back(kind->name, piece_weight);
  }
  for (const Word& word : profile.words) {
    const Term& term = profile.terms[word.term];
    const std::string_view text = profile.text_of(word);
    if (term.is_function_word() || (text == term.text && term.role != Role::code)) continue;
    keys.emplace_back(text, term.role == Role::code ? 1 : piece_weight);
    // "AH 500"
    if (word.begin > 0 && is_digit(text[0]) && profile.text_of((&word)[-1]).size() <= 4)
      keys.emplace_back(std::string(profile.text_of((&word)[-1])).append(text), 1);
    // However a code is spaced, its runs of letters and of digits stay.
    for (std::size_t begin = 0, end = 1; begin < text.size(); ++end) {
      if (end < text.size() && is_digit(text[end]) == is_digit(text[begin])) continue;
      keys.emplace_back(text.substr(begin, end - begin), piece_weight);
      begin = end;
    }
  }
  return keys;
}

void write_image(std::ostream& out, const EachItem& items, const Lexicon& lexicon,
                 std::uint64_t revision) {
  std::uint64_t written = 0;
  const auto write = [&](const auto& array) {
    const std::string padding(-written % alignof(decltype(array[0])), text_end);
    const Section section{written + padding.size(), array.size()};
    const std::size_t size = std::span(array).size_bytes();
    out << padding << std::string_view(reinterpret_cast<const char*>(array.data()), size);
    written = section.begin + size;
    return section;
  };
  std::vector<std::uint64_t> starts;
  std::set<std::string> platforms;
  PostingsBuilder builder;
  items([&](Item item) {
    file_item(item, lexicon, [&](Facet facet, std::string_view text) {
      builder.add(key_of(facet, text), static_cast<Position>(starts.size()));
    });
    platforms.insert(item.platform);
    starts.push_back(write(joined(to_stored(std::move(item)), {&text_end, 1}) + text_end).begin);
  });
  const Section names{write(joined(platforms, {&text_end, 1}) + text_end).begin, platforms.size()};
  const Postings postings = builder.seal();
  write(std::array{Footer{names, write(starts), write(postings.slots), write(postings.positions),
                          revision, maker_of(lexicon)}});
}

std::optional<Image> Image::open(std::string_view bytes, std::shared_ptr<const void> owner,
                                 const Lexicon& lexicon) {
  Footer footer;
  if (bytes.size() < sizeof footer) return std::nullopt;
  std::memcpy(&footer, bytes.data() + bytes.size() - sizeof footer, sizeof footer);
  Image image;
  if (footer.maker != maker_of(lexicon) || !read_array(bytes, footer.starts, image.starts_) ||
      !read_array(bytes, footer.slots, image.postings_.slots) ||
      !read_array(bytes, footer.positions, image.postings_.positions) ||
      !std::has_single_bit(footer.slots.count) || footer.platforms.begin > bytes.size())
    return std::nullopt;
  image.owner_ = std::move(owner);
  image.items_ = bytes.substr(0, footer.platforms.begin);
  image.revision_ = footer.revision;
  bytes.remove_prefix(footer.platforms.begin);
  for (auto n = footer.platforms.count; n > 0; --n) image.platforms_.push_back(take_text(bytes));
  return image;
}

Item Image::item(Position position) const {
  const bool is_inside = position < starts_.size() && starts_[position] < items_.size();
  std::string_view rest = is_inside ? items_.substr(starts_[position]) : "";
  StoredItem stored;
  for (std::string& text : stored) text = take_text(rest);
  return from_stored(std::move(stored));
}

Run Image::with(std::string_view text, Facet facet) const {
  return postings_.find(key_of(facet, text));
}

}  // namespace tine::shop
