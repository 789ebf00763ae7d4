#include "shop/catalog/catalog.hpp"

#include <algorithm>
#include <ranges>
#include <sstream>

#include "protocols/text.hpp"
#include "shop/catalog/fitting.hpp"
#include "shop/catalog/open_query.hpp"
#include "shop/catalog/price_order.hpp"
#include "shop/catalog/target.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_query_bytes = 1000;

/// An order by price hides relevance, so it takes only items that score this share of the best.
constexpr double clearly_relevant = 0.85;

/// An item of the right kind with half of the other words.
constexpr double close_enough = 0.75;

/// Of more items than this, those of other shops are dropped unread, and so not counted.
constexpr std::size_t most_of_other_shops = 500;

constexpr std::size_t max_nearest = 3;

struct Hit {
  Item item;
  Verdict verdict;
  std::size_t title_terms = 0;
  int preference = 0;
};

/// The items that a search still holds, and those that it let go.
class Shortlist {
 public:
  explicit Shortlist(std::size_t named_removals) : named_removals_(named_removals) {}

  /// Leaves out the items whose ids are in `fresher`.
  template <class Matcher>
  void add(const Matcher& matcher, Run positions, const Index& index, const SearchQuery& query,
           const Catalog* fresher = nullptr) {
    const Profile brand(query.brand);
    for (const Position position : positions) {
      const std::shared_ptr<const Entry> entry = index.entry(position);
      if (fresher != nullptr && fresher->find(entry->item.id)) continue;
      ++result_.total_recall;
      Verdict verdict = matcher.judge(entry->profile);
      if (verdict.score > 0 && !is_by(*entry, brand)) verdict = {0, reason::other_brand};
      if (verdict.score == 0) {
        note_removal(std::string(verdict.reason), entry->item.id);
        if constexpr (std::is_same_v<Matcher, Target>) {
          if (matcher.has_as_sibling(entry->profile, verdict))
            add_sibling(entry->item, verdict, query);
        }
        continue;
      }
      hits_.push_back({entry->item, verdict, entry->profile.terms.size()});
      if (query.pricing != nullptr) query.pricing->apply(hits_.back().item);
    }
    // Of two titles that match alike, the shorter has less in it that was not asked for.
    std::ranges::stable_sort(
        hits_, {}, [](const Hit& hit) { return std::pair(-hit.verdict.score, hit.title_terms); });
  }

  void add_parts(const std::vector<FittingPart>& parts, const Index& index,
                 const SearchQuery& query) {
    const Profile brand(query.brand);
    for (const auto& [position, witness] : parts) {
      const std::shared_ptr<const Entry> entry = index.entry(position);
      const auto is_it = [&](const Hit& hit) { return hit.item.id == entry->item.id; };
      if (std::ranges::any_of(hits_, is_it) || !is_by(*entry, brand)) continue;
      const Verdict verdict = hits_.empty() ? Verdict{1} : hits_.front().verdict;
      Item& item = hits_.insert(hits_.begin(), {entry->item, verdict})->item;
      item.fits_by = witness;
      if (query.pricing != nullptr) query.pricing->apply(item);
    }
  }

  /// From here on, what is removed was what the search is for.
  void begin_filters() { is_filtering_ = true; }

  /// Removes each hit for which `reason_for` gives a reason.
  template <class ReasonFor>
  void reject(const ReasonFor& reason_for) {
    std::vector<Hit> kept;
    for (auto& hit : hits_) {
      const std::string why(reason_for(hit));
      if (why.empty()) {
        kept.push_back(std::move(hit));
      } else {
        note_removal(why, hit.item.id);
        hit.item.missed = why;
        if (is_filtering_) missed_.push_back(std::move(hit));
      }
    }
    hits_ = std::move(kept);
  }

  void prefer_complete() {
    if (std::ranges::none_of(hits_, &Verdict::is_complete, &Hit::verdict)) return;
    reject([](const Hit& hit) { return hit.verdict.is_complete ? "" : hit.verdict.reason; });
  }

  void keep_near_best() {
    const double least = hits_.empty() ? 0 : clearly_relevant * hits_.front().verdict.score;
    reject([&](const Hit& hit) { return hit.verdict.score >= least ? "" : hit.verdict.reason; });
  }

  bool is_loose() const { return !hits_.empty() && hits_.front().verdict.score < close_enough; }

  SearchResult finish(bool by_price, std::size_t limit) {
    if (by_price) order_by_price(hits_, [](const Hit& hit) -> const Item& { return hit.item; });
    std::ranges::stable_sort(hits_, std::greater(), &Hit::preference);
    for (Hit& hit : hits_) {
      if (result_.candidates.size() < limit) {
        result_.candidates.push_back(std::move(hit.item));
      } else {
        name_removal(std::string(reason::beyond_limit), hit.item.id);
      }
    }
    if (result_.candidates.empty()) add_nearest();
    return std::move(result_);
  }

 private:
  /// It has no score, so it is near only if nothing failed a filter.
  void add_sibling(Item item, const Verdict& verdict, const SearchQuery& query) {
    item.missed = verdict.reason;
    if (query.pricing != nullptr) query.pricing->apply(item);
    missed_.push_back({std::move(item), verdict});
  }

  /// Of the best matches, first those that only their price kept out, the closest to the bound
  /// first.
  void add_nearest() {
    if (missed_.empty()) return;
    const double least = clearly_relevant * std::ranges::max(missed_, {}, [](const Hit& hit) {
                                              return hit.verdict.score;
                                            }).verdict.score;
    std::erase_if(missed_, [&](const Hit& hit) { return hit.verdict.score < least; });
    std::ranges::stable_sort(missed_, {}, [](const Hit& hit) {
      const std::int64_t price = hit.item.compared_price().value_or(Price()).amount.units;
      const bool is_low = hit.item.missed == reason::under_min_price;
      return std::tuple(hit.item.missed != reason::over_max_price && !is_low, !hit.item.price,
                        is_low ? -price : price);
    });
    for (Hit& hit : missed_ | std::views::take(max_nearest))
      result_.nearest.push_back(std::move(hit.item));
  }

  /// A title may name a brand as what the product fits.
  static bool is_by(const Entry& entry, const Profile& brand) {
    if (brand.terms.empty() || entry.profile.brand == brand.terms.front().text) {
      return std::ranges::all_of(brand.terms,
                                 [&](const Term& term) { return entry.profile.mentions(term); });
    }
    return entry.item.brand.empty() && std::ranges::all_of(brand.terms, [&](const Term& wanted) {
             return std::ranges::any_of(entry.profile.terms, [&](const Term& term) {
               return term.text == wanted.text && term.clause == Clause::own;
             });
           });
  }

  void note_removal(const std::string& why, const std::string& id) {
    ++result_.rejected[why];
    name_removal(why, id);
  }

  void name_removal(const std::string& why, const std::string& id) {
    if (named_removals_ == 0) return;
    if (auto& ids = result_.removed[why]; ids.size() < named_removals_) ids.push_back(id);
  }

  std::size_t named_removals_;
  std::vector<Hit> hits_;
  std::vector<Hit> missed_;
  bool is_filtering_ = false;
  SearchResult result_;
};

void apply_filters(Shortlist& list, const SearchQuery& query) {
  list.begin_filters();
  for (const bool is_upper : {false, true}) {
    const std::optional<Price>& bound = is_upper ? query.max_price : query.min_price;
    if (!bound) continue;
    const Price converted =
        query.pricing != nullptr ? query.pricing->for_comparison(*bound) : *bound;
    list.reject([&](const Hit& hit) { return check_bound(hit.item, *bound, converted, is_upper); });
  }
  list.reject([&](const Hit& hit) -> std::string_view {
    if (query.in_stock && hit.item.in_stock == false) return reason::out_of_stock;
    if (!query.min_rating) return "";
    if (!hit.item.rating) return reason::unknown_rating;
    return hit.item.rating < query.min_rating ? reason::under_min_rating : "";
  });
  if (!query.screen) return;
  list.reject([&](Hit& hit) {
    auto screening = query.screen(hit.item);
    hit.preference = screening.preference;
    return std::move(screening.rejected_because);
  });
}

Image make_image(std::vector<Item> items) {
  std::ostringstream out;
  ImageWriter writer(out);
  for (Item& item : items) writer.add(std::move(item));
  writer.finish(0);
  const auto bytes = std::make_shared<const std::string>(std::move(out).str());
  return Image::open(*bytes, bytes).value();
}

}  // namespace

std::string_view check_bound(const Item& item, const Price& bound, const Price& converted_bound,
                             bool is_upper) {
  if (!item.price) return reason::unknown_price;
  const bool is_direct = item.currency == bound.currency;
  const Price price = is_direct ? Price{*item.price, item.currency} : *item.compared_price();
  const Price& limit = is_direct ? bound : converted_bound;
  if (price.currency != limit.currency) return reason::other_currency;
  if (is_upper) return price.amount > limit.amount ? reason::over_max_price : "";
  return price.amount < limit.amount ? reason::under_min_price : "";
}

Catalog::Catalog(Image image) : index_(std::make_shared<const Index>(std::move(image))) {}

Catalog::Catalog(std::vector<Item> items) : Catalog(make_image(std::move(items))) {}

SearchResult Catalog::search(const SearchQuery& query, const Catalog* fresh) const {
  const LexiconScope scope(lexicon_);
  const auto name = clip(trim(query.target_name), max_query_bytes);
  const auto category = clip(query.expected_category, max_query_bytes);
  const std::string platform = fold(trim(query.platform));
  const bool has_target = !name.empty();
  Shortlist list(query.named_removals);
  const auto add_matches = [&](const Index& index, const Catalog* fresher) {
    if (has_target) {
      const Target target(name, category, index);
      return list.add(target, target.recall(), index, query, fresher);
    }
    const OpenQuery open(clip(query.query, max_query_bytes), category, index);
    std::vector<Position> positions = open.recall();
    if (!platform.empty() && positions.size() > most_of_other_shops)
      positions = intersect(positions, index.image().find(Facet::platform, platform));
    open.narrow(positions);
    list.add(open, positions, index, query, fresher);
  };
  add_matches(*index_, fresh);
  if (fresh != nullptr) add_matches(*fresh->index_, nullptr);
  list.add_parts(
      fitting_parts(has_target ? name : clip(query.query, max_query_bytes), category, *index_),
      *index_, query);

  // What a name means does not depend on the shop; what is relevant enough does.
  if (has_target) list.keep_near_best();
  if (!platform.empty()) {
    list.reject([&](const Hit& hit) {
      return fold(hit.item.platform) == platform ? "" : reason::other_platform;
    });
  }
  list.prefer_complete();
  if (!has_target && query.cheapest_first) list.keep_near_best();
  apply_filters(list, query);
  const bool is_loose = !has_target && list.is_loose();
  SearchResult result = list.finish(has_target || query.cheapest_first, query.limit);
  result.is_loose = is_loose;
  return result;
}

SearchResult Catalog::sample(std::string_view category, std::string_view platform,
                             std::size_t most) const {
  const LexiconScope scope(lexicon_);
  const OpenQuery open(clip(category, max_query_bytes), "", *index_);
  std::vector<Position> all = open.recall();
  if (!platform.empty())
    all = intersect(all, index_->image().find(Facet::platform, fold(platform)));
  open.narrow(all);
  std::vector<Position> read(std::min(most, all.size()));
  for (std::size_t at = 0; at < read.size(); ++at) read[at] = all[at * all.size() / read.size()];
  Shortlist list(0);
  list.add(open, read, *index_, {});
  list.keep_near_best();
  SearchResult result = list.finish(false, most);
  result.total_recall = read.empty() ? 0 : result.candidates.size() * all.size() / read.size();
  return result;
}

std::optional<Item> Catalog::find(std::string_view id) const {
  for (const Position position : index_->image().find(Facet::id, id)) {
    if (Item item = index_->image().item(position); item.id == id) return item;
  }
  return std::nullopt;
}

const std::vector<std::string>& Catalog::platforms() const {
  return index_->image().platforms();
}

std::uint64_t Catalog::digest_of_items() const {
  return index_->image().digest_of_items();
}

std::size_t Catalog::size() const {
  return index_->image().size();
}

}  // namespace tine::shop
