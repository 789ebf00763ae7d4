#include "shop/catalog/image.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "tine/error.hpp"
#include "tine/text.hpp"

namespace tine::shop {
namespace {

/// Raise it with any change to the layout, or to the words under which an item is filed.
constexpr std::uint64_t image_version = 4;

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
  if (end == std::string_view::npos) {
    throw Exception(ErrorCode::storage,
                    "catalog.index is damaged; delete it, and it is made again");
  }
  std::string text(rest.substr(0, end));
  rest.remove_prefix(end + 1);
  return to_utf8(std::move(text));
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

std::vector<std::pair<std::string, float>> keys_of(const Profile& profile) {
  constexpr float piece_weight = 0.4F;
  std::vector<std::pair<std::string, float>> keys;
  for (const Term& term : profile.terms) {
    if (!term.is_function_word()) keys.emplace_back(term.text, 1);
    // Without its ending.
    if (term.role == Role::code)
      keys.emplace_back(term.text.substr(0, term.text.find_last_of("0123456789") + 1), 1);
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

void ImageWriter::add(Item item) {
  index(item, static_cast<Position>(starts_.size()));
  starts_.push_back(written_);
  platforms_.insert(item.platform);
  std::string record;
  for (const std::string& text : to_stored(std::move(item))) record.append(text) += text_end;
  write(record);
}

void ImageWriter::index(const Item& item, Position position) {
  const auto file = [&](Facet facet, std::string_view text) {
    postings_.add(key_of(facet, text), position);
  };
  file(Facet::id, item.id);
  file(Facet::platform, fold(item.platform));
  const Profile profile(item, lexicon_);
  file(Facet::title, squeeze(item.title));
  if (!item.gtin.empty()) file(Facet::word, item.gtin);
  if (!item.category.empty()) file(Facet::shelf, item.category);
  if (!profile.brand.empty()) file(Facet::brand, profile.brand);
  if (profile.is_accessory()) file(Facet::accessory, "");
  for (const auto& [key, weight] : keys_of(profile)) file(Facet::word, key);
  for (const Term& term : profile.title()) {
    if (term.role != Role::word) continue;
    if (const std::string gist = term.gist(); gist != term.text) file(Facet::gist, gist);
    if (may_be_noun(term) &&
        std::ranges::none_of(rest_of_phrase(profile.title(), term), may_be_noun))
      file(Facet::phrase_end, term.text);
  }
  for (const std::string* text : {&item.category, &item.description, &item.attributes}) {
    for (const Term& term : Reading(*text, lexicon_).terms) {
      if (!term.is_function_word()) file(Facet::gist, term.gist());
    }
  }
}

void ImageWriter::finish(std::uint64_t revision) {
  Footer footer{.platforms = {written_, platforms_.size()},
                .revision = revision,
                .maker = maker_of(lexicon_)};
  for (const std::string& platform : platforms_) write(platform + text_end);
  const Postings postings = postings_.seal();
  footer.starts = {write_array<std::uint64_t>(starts_), starts_.size()};
  footer.slots = {write_array(postings.slots), postings.slots.size()};
  footer.positions = {write_array(postings.positions), postings.positions.size()};
  write_array<Footer>({&footer, 1});
}

void ImageWriter::write(std::string_view bytes) {
  out_ << bytes;
  written_ += bytes.size();
}

template <class T>
std::uint64_t ImageWriter::write_array(std::span<const T> array) {
  write(std::string(-written_ % alignof(T), text_end));
  const std::uint64_t begin = written_;
  write({reinterpret_cast<const char*>(array.data()), array.size_bytes()});
  return begin;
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
      !std::has_single_bit(footer.slots.count) || footer.platforms.begin > bytes.size()) {
    return std::nullopt;
  }
  image.owner_ = std::move(owner);
  image.bytes_ = bytes;
  image.items_ = bytes.substr(0, footer.platforms.begin);
  image.revision_ = footer.revision;
  for (auto rest = bytes.substr(footer.platforms.begin);
       image.platforms_.size() < footer.platforms.count;)
    image.platforms_.push_back(take_text(rest));
  return image;
}

std::uint64_t Image::digest_of_items() const {
  return digest(items_);
}

Item Image::item(Position position) const {
  const bool is_inside = position < starts_.size() && starts_[position] < bytes_.size();
  std::string_view rest = is_inside ? bytes_.substr(starts_[position]) : "";
  StoredItem stored;
  for (std::string& text : stored) text = take_text(rest);
  return from_stored(std::move(stored));
}

Run Image::find(Facet facet, std::string_view text) const {
  return postings_.find(key_of(facet, text));
}

}  // namespace tine::shop
