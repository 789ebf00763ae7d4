#include "shop/catalog/pricing.hpp"

namespace tine::shop {
namespace {

__extension__ using Wide = __int128;

constexpr std::size_t max_rate_digits = 14;

/// Carried between rates, so that only the last step rounds.
constexpr Wide guard = 100'000'000;

/// What stands above the line, and what below.
std::pair<Wide, Wide> to_fraction(std::string_view rate) {
  Wide above = 0;
  Wide below = 1;
  for (std::size_t at = 0; at < rate.size(); ++at) {
    if (rate[at] != '.') above = (above * 10) + (rate[at] - '0');
    if (at > rate.find('.')) below *= 10;
  }
  return {above, below};
}

struct Stop {
  std::string_view currency;
  Wide amount = 0;
  std::string_view date;
};

}  // namespace

bool is_rate(std::string_view text) {
  return text.size() <= max_rate_digits && text.find_first_not_of("0123456789.") == npos &&
         std::ranges::count(text, '.') <= 1 && to_fraction(text).first > 0;
}

std::optional<Pricing::Conversion> Pricing::convert(const Price& price,
                                                    const std::string& to) const {
  if (price.currency == to) return Conversion{price.amount};
  std::vector<Stop> reached{{price.currency, price.amount.units * guard}};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Stop from = reached[next];
    for (const Rate& rate : rates_) {
      const bool buys = rate.base == from.currency;
      if (!buys && rate.currency != from.currency) continue;
      const std::string_view other = buys ? rate.currency : rate.base;
      if (contains(reached, other, &Stop::currency)) continue;
      const auto [above, below] = to_fraction(rate.rate);
      const Wide amount = buys ? from.amount * above / below : from.amount * below / above;
      if (amount >= Money::limit * guard) continue;
      const std::string_view date =
          from.date.empty() ? rate.date : std::min<std::string_view>(from.date, rate.date);
      constexpr Wide cent = Money::scale / 100;
      const auto rounded = static_cast<std::int64_t>(((amount / guard) + (cent / 2)) / cent * cent);
      if (other == to) return Conversion{{rounded}, std::string(date)};
      reached.push_back({other, amount, date});
    }
  }
  return std::nullopt;
}

Price Pricing::for_comparison(const Price& price) const {
  const auto conversion = convert(price, currency_);
  return conversion ? Price{conversion->amount, currency_} : price;
}

void Pricing::apply(Item& item) const {
  if (!item.price) item.note = "the price is unknown";
  if (!item.price || item.currency == currency_) return;
  if (const auto conversion = convert({*item.price, item.currency}, currency_)) {
    item.converted = {conversion->amount, currency_};
    item.rate_date = conversion->date;
  } else {
    item.note =
        fmt::format("not converted: there is no rate from {} to {}", item.currency, currency_);
  }
}

}  // namespace tine::shop
