#include "shop/catalog/catalog.hpp"

#include <sstream>

#include "shop/catalog/target.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t max_query_bytes = 1000;
constexpr std::size_t max_nearest = 3;

/// Of an open query's best score: the share that another item needs, and the share that it needs in
/// an order by price, which hides relevance.
constexpr float relevant = 0.55F;
constexpr float clearly_relevant = 0.85F;

struct Hit {
  Item item;
  float score = 0;
  int preference = 0;
};

/// A title may name a brand as what the product fits.
bool is_by(const Entry& offer, const Profile& brand) {
  return all_of(brand.terms, [&](const Term& wanted) {
    const Term* found = offer.profile.find(wanted);
    return found != nullptr && (found->clause == Clause::own || offer.profile.brand == wanted.text);
  });
}

/// The items that a search still holds, and those that it let go.
class Shortlist {
 public:
  Shortlist(const SearchQuery& query, const Lexicon& lexicon)
      : query_(query), brand_(query.brand, lexicon) {}

  void add(const Verdict& verdict, const std::string& fits_by = "") {
    const Entry& offer = *verdict.entry;
    ++result_.total_recall;
    const std::string why(verdict.reason.empty() && !is_by(offer, brand_) ? reason::other_brand
                                                                          : verdict.reason);
    if (!why.empty()) note_removal(why, offer.item.id);
    if (!why.empty() && !verdict.is_near) return;
    Item& item = (why.empty() ? hits_ : siblings_).emplace_back(offer.item, verdict.score).item;
    std::tie(item.missed, item.doubt, item.fits_by) = std::tie(why, verdict.doubt, fits_by);
    if (query_.pricing != nullptr) query_.pricing->apply(item);
  }

  /// Removes each hit for which `reason_for` gives a reason. One that fails a filter was what the
  /// search is for, and may be told as a near miss.
  void reject(bool is_filter, const auto& reason_for) {
    for (Hit& hit : std::exchange(hits_, {})) {
      const bool stays = (hit.item.missed = reason_for(hit)).empty();
      if (!stays) note_removal(hit.item.missed, hit.item.id);
      if (stays || is_filter) (stays ? hits_ : missed_).push_back(std::move(hit));
    }
  }

  void keep_near_best(float share) {
    if (hits_.empty()) return;
    const float least = share * max_element(hits_, {}, &Hit::score)->score;
    reject(false, [&](const Hit& hit) { return hit.score >= least ? "" : reason::not_relevant; });
  }

  void filter() {
    for (const bool is_upper : {false, true}) {
      const std::optional<Price>& bound = is_upper ? query_.max_price : query_.min_price;
      if (!bound) continue;
      const Price converted = query_.pricing ? query_.pricing->for_comparison(*bound) : *bound;
      reject(true, [&](auto& hit) { return check_bound(hit.item, *bound, converted, is_upper); });
    }
    reject(true, [&](Hit& hit) -> std::string {
      if (query_.in_stock && hit.item.in_stock == false) return std::string(reason::out_of_stock);
      if (query_.min_rating && hit.item.rating < query_.min_rating)
        return std::string(hit.item.rating ? reason::under_min_rating : reason::unknown_rating);
      const Screening screening = query_.screen ? query_.screen(hit.item) : Screening();
      hit.preference = screening.preference;
      return screening.rejected_because;
    });
  }

  SearchResult finish(bool by_price) {
    // Of two titles that match alike, the shorter has less in it that was not asked for.
    stable_sort(hits_, {}, [](auto& hit) { return std::pair(-hit.score, hit.item.title.size()); });
    if (by_price) sort_by_price(hits_, &Hit::item);
    stable_sort(hits_, {},
                [](const Hit& hit) { return std::pair(!hit.item.doubt.empty(), -hit.preference); });
    for (std::size_t at = query_.limit; at < hits_.size(); ++at)
      note_removal(std::string(reason::beyond_limit), hits_[at].item.id);
    hits_.resize(std::min(hits_.size(), query_.limit));
    result_.candidates = mapped(hits_, &Hit::item);
    if (hits_.empty()) add_nearest();
    return std::move(result_);
  }

 private:
  /// First those that only their price kept out, the closest first. Other models are a last resort.
  void add_nearest() {
    stable_sort(siblings_, std::greater(), &Hit::score);
    stable_sort(missed_, {}, [](const Hit& hit) {
      const Item& item = hit.item;
      const std::int64_t price = item.compared_price().value_or(Price()).amount.units;
      const bool is_low = item.missed == reason::under_min_price;
      const bool is_other = item.missed != reason::over_max_price && !is_low;
      return std::tuple(!item.doubt.empty(), is_other, !item.price, is_low ? -price : price);
    });
    for (Hit& hit : (missed_.empty() ? siblings_ : missed_) | std::views::take(max_nearest))
      result_.nearest.push_back(std::move(hit.item));
  }

  void note_removal(const std::string& why, const std::string& id) {
    if (why != reason::beyond_limit) ++result_.rejected[why];
    if (query_.named_removals == 0) return;
    if (auto& ids = result_.removed[why]; ids.size() < query_.named_removals) ids.push_back(id);
  }

  const SearchQuery& query_;
  Profile brand_;
  std::vector<Hit> hits_;
  std::vector<Hit> missed_;
  std::vector<Hit> siblings_;
  SearchResult result_;
};

/// Leaves out the items whose ids are in `live`.
void add_all(const SearchQuery& query, const Index& index, const Catalog* live, Shortlist& list) {
  const std::string_view name = trim(query.target_name);
  const std::string_view words = clip(name.empty() ? query.query : name, max_query_bytes);
  const std::string_view category = clip(query.expected_category, max_query_bytes);
  const std::map<Position, std::string> parts = fitting_parts(words, category, index);
  const auto add = [&](const Verdict& verdict, const std::string& fits_by = "") {
    if ((live == nullptr || !live->find(verdict.entry->item.id)) &&
        parts.contains(verdict.entry->position) != fits_by.empty())
      list.add(verdict, fits_by);
  };
  for (const auto& [position, witness] : parts) add({index.entry(position), 1}, witness);
  if (!name.empty()) {
    for (const auto& suspect : Target(words, category, index).suspects()) add(suspect.verdict);
    return;
  }
  // The cheapest, or one within a budget, may be anywhere among those that match alike.
  constexpr std::size_t enough_to_choose_from = 2000;
  const OpenQuery open(words, category, index);
  std::vector<Position> positions = open.recall(fold(trim(query.platform)));
  if (!query.cheapest_first && !query.min_price && !query.max_price && !query.min_rating &&
      !query.screen && query.brand.empty())
    positions.resize(std::min(positions.size(), enough_to_choose_from));
  for (const Position position : positions) add(open.judge(position));
}

Image make_image(const Items& items, const Lexicon& lexicon) {
  std::ostringstream out;
  write_image(out, [&](const auto& use) { std::ranges::for_each(items, use); }, lexicon, 0);
  const auto bytes = std::make_shared<const std::string>(std::move(out).str());
  return Image::open(*bytes, bytes, lexicon).value();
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

Catalog::Catalog(const Items& items, const SharedLexicon& lexicon)
    : Catalog(make_image(items, *lexicon), lexicon) {}

SearchResult Catalog::search(const SearchQuery& query, const Catalog* fresh) const {
  Shortlist list(query, lexicon());
  add_all(query, *index_, fresh, list);
  if (fresh != nullptr) add_all(query, *fresh->index_, nullptr, list);
  list.reject(false, [platform = fold(trim(query.platform))](const Hit& hit) {
    return platform.empty() || fold(hit.item.platform) == platform ? "" : reason::other_platform;
  });
  const bool is_open = trim(query.target_name).empty();
  if (is_open) list.keep_near_best(query.cheapest_first ? clearly_relevant : relevant);
  list.filter();
  return list.finish(!is_open || query.cheapest_first);
}

SearchResult Catalog::sample(std::string_view category, std::string_view platform,
                             std::size_t most) const {
  const OpenQuery open(clip(category, max_query_bytes), "", *index_);
  std::vector<Position> all = open.recall(fold(platform));
  std::ranges::sort(all);
  const std::size_t read = std::min(most, all.size());
  SearchResult result;
  for (std::size_t at = 0; at < read; ++at) {
    const Verdict verdict = open.judge(all[at * all.size() / read]);
    if (verdict.reason.empty() && verdict.doubt.empty() &&
        (platform.empty() || fold(verdict.entry->item.platform) == fold(platform)))
      result.candidates.push_back(verdict.entry->item);
  }
  result.total_recall = read == 0 ? 0 : result.candidates.size() * all.size() / read;
  return result;
}

bool Catalog::knows_as_name(std::string_view phrase) const {
  // Shorter titles, such as "Leather Wallet", are what anyone might call such a thing.
  constexpr std::size_t own_title_terms = 5;
  const Profile name(phrase = clip(phrase, max_query_bytes), lexicon());
  if (name.terms.size() >= own_title_terms && !index_->with(squeeze(phrase), Facet::title).empty())
    return true;
  if (name.naming_terms().empty()) return false;
  const Entry asked({.title = std::string(phrase)}, *index_);
  std::set<std::string> makers;
  for (const Target::Suspect& suspect : Target(phrase, "", *index_).suspects()) {
    // Every word counts here, or "Find the" would pass for a part of the name.
    if (suspect.verdict.reason.empty() && suspect.is_whole &&
        !contains(Comparison(asked, *suspect.verdict.entry, *index_).first.met, 0.0F))
      makers.insert(suspect.verdict.entry->profile.brand);
  }
  static const Pattern lowercase_word(R"((?:^| )(?-i:\p{Ll}))");
  const auto is_named = [&](const std::string& maker) { return name.mentions({maker}); };
  return (makers.size() <= 2 && any_of(makers, is_named)) ||
         (makers.size() == 1 && !lowercase_word.occurs_in(phrase));
}

std::optional<Item> Catalog::find(std::string_view id) const {
  for (const Position position : index_->with(id, Facet::id)) {
    if (Item item = index_->item(position); item.id == id) return item;
  }
  return std::nullopt;
}

}  // namespace tine::shop
