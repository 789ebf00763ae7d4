#include "shop/catalog/image.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "protocols/digest.hpp"
#include "protocols/text.hpp"
#include "shop/catalog/head_noun.hpp"
#include "shop/catalog/profile.hpp"
#include "tine/error.hpp"

namespace tine::shop {
namespace {

/// Raise it with any change to the layout, or to the words under which an item is filed.
constexpr std::uint64_t image_version = 2;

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

std::uint64_t this_maker() {
  return digest(TINE_VERSION, Lexicon::get().fingerprint() + image_version);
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
  if (!item.gtin.empty()) file(Facet::word, item.gtin);
  for (const auto field : searched_fields) {
    if ((item.*field).empty()) continue;
    const Reading reading(item.*field);
    reading.each_word([&](std::string_view word) { file(Facet::word, word); });
    if (field == &Item::brand) file(Facet::brand, leading_name(reading));
    if (field != &Item::title) continue;
    if (const Term* head = head_noun(reading.terms); head != nullptr && head->kind->is_accessory)
      file(Facet::accessory, "");
    for (const auto& term : reading.terms) {
      if (term.role == Role::word && may_be_noun(term) &&
          std::ranges::none_of(rest_of_phrase(reading.terms, term), may_be_noun)) {
        file(Facet::phrase_end, term.text);
      }
    }
  }
}

void ImageWriter::finish(std::uint64_t revision) {
  Footer footer{
      .platforms = {written_, platforms_.size()}, .revision = revision, .maker = this_maker()};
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

std::optional<Image> Image::open(std::string_view bytes, std::shared_ptr<const void> owner) {
  Footer footer;
  if (bytes.size() < sizeof footer) return std::nullopt;
  std::memcpy(&footer, bytes.data() + bytes.size() - sizeof footer, sizeof footer);
  Image image;
  if (footer.maker != this_maker() || !read_array(bytes, footer.starts, image.starts_) ||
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
