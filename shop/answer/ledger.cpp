#include "shop/answer/ledger.hpp"

#include "shop/constraints/constraints.hpp"

namespace tine::shop {
namespace {

OfferSet positions_of(const Items& items, const Items& offers) {
  OfferSet set;
  for (int at = 0; const Item& offer : offers) set[at++] = contains(items, offer.id, &Item::id);
  return set;
}

void add_member(const Json& object, std::string_view key, const std::string& currency,
                OfferSet offers, Quantities& list) {
  if (const auto amount = money_from_json(member(object, key)))
    list.push_back({to_double(*amount), currency, offers});
}

void add_offers(const TurnView& turn, const ItemList& known, const Items& shown,
                std::string_view text, Ledger& ledger) {
  const Items found = found_and_missed(turn);
  const Items last_cards = items_from_json(*turn.shown_items);
  ItemList in_view(shown);
  in_view.add(last_cards);
  for (const Message* message : turn.history.messages()) in_view.add(cards_in(*message));
  const Items ever_shown = in_view.items();
  in_view.add(found);

  ItemList chosen(shown);
  const std::vector<double> numbers = numbers_in(text);
  for (const Item& item : known.items()) {
    if ((item.price && contains(numbers, to_double(*item.price))) || contains(text, item.id))
      chosen.add({item});
  }
  for (const Fork& fork : turn.forks) {
    const std::string name = text_member(*fork.demand, "target_name");
    const Items nearest = items_under(*fork.finding.result, nearest_key);
    const bool is_absent = nearest.empty() || reason::is_mismatch(nearest.front().missed);
    if (!name.empty() && !has_found(fork) && is_absent) chosen.add({{.id = name, .title = name}});
  }
  // So that a price given to a shop with no offer is seen to be given to it.
  for (const std::string shop : platforms_in(turn)) {
    if (!contains(known.items(), shop, &Item::platform) && contains(fold(text), fold(shop)))
      chosen.add({{.id = shop + ": nothing", .platform = shop}});
  }
  chosen.add(in_view.items());
  chosen.add(known.items());
  ledger.offers = chosen.items();
  ledger.offers.resize(std::min(ledger.offers.size(), ledger_size));

  ledger.shown = positions_of(ever_shown, ledger.offers);
  ledger.in_view = positions_of(in_view.items(), ledger.offers);
  for (const auto* items : {&shown, &found, &last_cards}) {
    if (ledger.cards.none()) ledger.cards = positions_of(*items, ledger.offers);
  }
  for (const Group& group : as_compared(ledger.offers, turn.history, ledger.lexicon))
    ledger.products.push_back(positions_of(group, ledger.offers));
}

void add_tool_results(const History& history, Ledger& ledger) {
  for (const Json& result : results_of(shipping_tool, history, 0)) {
    for (const Json& cost : member(result, "offers")) {
      const OfferSet offer = positions_of({{.id = text_member(cost, "id")}}, ledger.offers);
      const std::string currency = text_member(cost, "currency");
      for (auto* key : {"shipping", "duty"}) add_member(cost, key, currency, offer, ledger.fees);
      add_member(cost, "landed_cost", currency, offer, ledger.prices);
    }
  }
  const auto add_insight = [&](const Json& insight) {
    const Json& bands = member(insight, "price_bands");
    for (const auto& band : bands.items())
      add_member(bands, band.key(), text_member(insight, "currency"), {}, ledger.bands);
    Json shares = member(insight, "brands");
    shares.push_back(member(insight, "rating"));
    for (const Json& part : shares) {
      if (const Json& share = member(part, "share"); share.is_number())
        ledger.descriptions += fmt::format("{}% ", std::lround(share.get<double>() * 100));
    }
  };
  for (const Json& result : results_of(insight_tool, history, 0)) {
    add_insight(result);
    for (const Json& evaluation : result) add_insight(member(evaluation, "insight"));
  }
  for (const Json& result : results_of(details_tool, history, 0))
    ledger.descriptions += dump_json(result) + '\n';
}

void add_users_own(const TurnView& turn, Ledger& ledger) {
  ledger.users_words = to_plain_width(users_words(turn.history));
  // Neither "$100" nor the 2 of "TS-2" counts anything.
  static const Pattern model(R"([a-z]-?\d[a-z\d-]*)");
  ledger.users_counts = ledger.users_words;
  for (const Amount& amount : find_amounts(ledger.users_words)) {
    // An answer may repeat the user's "1.000" as it stands, or write it as 1,000.
    for (const Money value : {amount.value, amount.as_thousands.value_or(amount.value)})
      ledger.said.push_back({to_double(value), currency_code(amount.mark).value_or("")});
    if (!amount.mark.empty()) blank(ledger.users_counts, amount.begin, amount.end);
  }
  model.remove_from(ledger.users_counts);
  // "$25 each for my 4 kids" is $100 too.
  append(ledger.said, multiples_of(ledger.said, numbers_in(ledger.users_counts)));
  const Constraints constraints = Constraints::from_json(*turn.state);
  if (!constraints.budget) return;
  ledger.said.push_back({to_double(*constraints.budget), constraints.currency});
  ledger.budget = constraints.compared_budget();
  if (const auto& converted = constraints.converted_budget)
    ledger.said.push_back({to_double(converted->amount), converted->currency});
}

constexpr std::size_t max_baskets = 512;

/// A larger number in a title is a model or a rating, and no amount of goods.
constexpr double largest_scaled = 2000;

/// `sums` and each of them with `price` added, unless it has that offer already.
void add_to_each(const Quantities& sums, const Quantity& price, Quantities& result) {
  for (const Quantity& sum : sums) {
    if (share_a_currency(sum, price) && (sum.offers & price.offers).none())
      result.push_back({sum.value + price.value, price.currency, sum.offers | price.offers,
                        sum.parts + price.parts});
  }
}

}  // namespace

Ledger::Ledger(const TurnView& turn, const ItemList& known, const Items& shown,
               std::string_view text, const Lexicon& words)
    : lexicon(words) {
  add_offers(turn, known, shown, text, *this);
  for (std::size_t at = 0; const Item& offer : offers) {
    const OfferSet own = OfferSet().set(at++);
    profiles.emplace_back(offer, lexicon);
    descriptions += fmt::format("{} {} {}\n", offer.title, offer.size, offer.rating.value_or(0));
    if (!offer.price) continue;
    priced |= own;
    prices.push_back({to_double(*offer.price), offer.currency, own});
    if (auto& to = offer.converted) prices.push_back({to_double(to->amount), to->currency, own});
    for (auto& [place, fee] : offer.shipping) fees.push_back({to_double(fee), offer.currency, own});
  }
  add_tool_results(turn.history, *this);
  add_users_own(turn, *this);
  descriptions = to_plain_width(descriptions);
}

OfferSet Ledger::with_siblings(const OfferSet& some) const {
  OfferSet all;
  for (const OfferSet& product : products) all |= (product & some).any() ? product : OfferSet();
  return all;
}

std::vector<OfferSet> Ledger::by_product(const OfferSet& some) const {
  return filtered(mapped(products, [&](auto& all) { return all & some; }), &OfferSet::any);
}

OfferSet Ledger::owners_of(const Figure& figure) const {
  OfferSet owners;
  for (const Quantity& price : prices) {
    if (!figure.is_percent && figure.could_be_in(price.currency) &&
        figure.stands_for(price.value, figure.is_rounded))
      owners |= price.offers;
  }
  return owners;
}

Quantities Ledger::prices_of(const OfferSet& some) const {
  return filtered(prices, [&](const Quantity& price) { return (price.offers & some).any(); });
}

Quantities Ledger::baskets_of(const std::vector<OfferSet>& sets) const {
  if (sets.size() < 2) return {};
  Quantities baskets{{.parts = 0}};
  for (const OfferSet& product : sets) {
    Quantities larger;
    for (const Quantity& price : prices_of(product)) add_to_each(baskets, price, larger);
    if (larger.size() > max_baskets) {
      // The cheapest and the dearest are the ones that get named.
      std::ranges::sort(larger, {}, &Quantity::value);
      larger.erase(larger.begin() + max_baskets / 2, larger.end() - max_baskets / 2);
    }
    baskets = std::move(larger);
  }
  return baskets;
}

Quantities sums_of(std::span<const Quantity> prices, std::size_t most) {
  Quantities sums;
  Quantities open;
  for (const Quantity& price : prices) {
    Quantities more;
    add_to_each(open, price, more);
    append(sums, more);
    append(open, filtered(more, [&](const Quantity& sum) { return sum.offers.count() < most; }));
    open.push_back(price);
  }
  return sums;
}

Quantities multiples_of(std::span<const Quantity> amounts, std::span<const double> counts) {
  Quantities multiples;
  for (const double count : counts) {
    for (const Quantity& amount : amounts)
      multiples.push_back({amount.value * count, amount.currency, amount.offers, amount.parts + 1});
  }
  return multiples;
}

Quantities unit_prices(std::span<const Quantity> amounts, std::span<const double> sizes) {
  Quantities units;
  for (const double size : sizes) {
    for (const Quantity& amount : amounts) {
      for (const double scale : {1, 100, 1000}) {
        const bool is_usual = scale == 1 || (size * 10 >= scale && size <= largest_scaled);
        if (size > 0 && size != scale && is_usual)
          units.push_back({amount.value / size * scale, amount.currency, amount.offers});
      }
    }
  }
  return units;
}

}  // namespace tine::shop
