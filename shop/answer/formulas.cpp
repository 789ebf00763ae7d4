#include "shop/answer/ledger.hpp"

namespace tine::shop {
namespace {

/// A quantity with no currency is a plain number here.
class Formula {
 public:
  Formula(std::string_view text, const Ledger& ledger, Quantities& figures)
      : whole_(text), rest_(text), ledger_(ledger), figures_(figures) {}

  std::string work_out() {
    const Quantity result = sum();
    const bool is_ratio = take('%');
    if (!trim(rest_).empty()) refuse("cannot be read");
    if (result.offers.none() && result.currency.empty()) refuse("names no item");
    if (is_ratio != result.currency.empty()) refuse("must be an amount, or a ratio followed by %");
    if (!std::isfinite(result.value) || result.value < 0 ||
        result.value >= to_double(Money{Money::limit}))
      refuse("is below zero, or out of range");
    if (is_ratio) return fmt::format("{:.0f}%", result.value * (is_scaled_ ? 1 : 100));
    // A price for each page may be far below a cent.
    const double steps = result.value < 0.1 ? Money::scale : 100;
    const double rounded = std::round(result.value * steps) / steps;
    if (result.parts == 0) figures_.push_back({rounded, result.currency, result.offers, 0});
    return format_money(Money{std::llround(rounded * Money::scale)}, result.currency);
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    fail(ErrorCode::rejected, "the formula \"{}\" {}", one_line(whole_, 80), why);
  }

  bool take(char sign) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Quantity sum() {
    Quantity left = product();
    for (bool adds = false; (adds = take('+')) || take('-');) {
      Quantity right = product();
      as_users_amount(left, right);
      as_users_amount(right, left);
      if (left.currency != right.currency) refuse("adds prices to a number or to another currency");
      has_minus_ = has_minus_ || !adds;
      left = {left.value + (adds ? right.value : -right.value), left.currency,
              left.offers | right.offers, left.parts + right.parts};
      note_total(left);
    }
    return left;
  }

  void note_total(const Quantity& total) {
    if (!has_minus_ && !total.currency.empty() && total.offers.any()) figures_.push_back(total);
  }

  /// Only the user's own figures and known fees count as money.
  void as_users_amount(Quantity& number, const Quantity& other) const {
    const auto is_it = [&](const Quantity& known) { return known.value == number.value; };
    if (number.currency.empty() && (any_of(ledger_.said, is_it) || any_of(ledger_.fees, is_it)))
      number.currency = other.currency;
  }

  Quantity product() {
    Quantity left = operand();
    for (bool times = false; (times = take('*')) || take('/');) {
      Quantity right = operand();
      if (!times && trim(rest_) == "%") as_users_amount(right, left);
      const bool are_amounts = !left.currency.empty() && !right.currency.empty();
      if (times ? are_amounts : !right.currency.empty() && left.currency != right.currency)
        refuse("multiplies two prices, or divides by another currency");
      const double factor = left.currency.empty() && left.offers.none() ? left.value : right.value;
      if (times && factor != std::floor(factor)) refuse("multiplies by a fraction");
      is_scaled_ = is_scaled_ || (times && factor == 100 && trim(rest_) == "%");
      left = {times ? left.value * right.value : left.value / right.value,
              are_amounts ? "" : left.currency + right.currency, left.offers | right.offers,
              times ? left.parts + right.parts : 0};
      if (times) note_total(left);
    }
    return left;
  }

  Quantity operand() {
    if (take('(')) {
      Quantity inner = sum();
      if (!take(')')) refuse("lacks a closing bracket");
      return inner;
    }
    if (auto price = price_of_item()) return *price;
    if (constexpr std::string_view word = "budget"; rest_.starts_with(word)) {
      if (!ledger_.budget) refuse("needs a budget, and none is set");
      rest_.remove_prefix(word.size());
      return {to_double(ledger_.budget->amount), ledger_.budget->currency};
    }
    Quantity number;
    const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(),
                                                number.value, std::chars_format::fixed);
    if (problem != std::errc()) refuse("has an id that no search returned");
    rest_.remove_prefix(end - rest_.data());
    return number;
  }

  /// An id may hold any sign, so the longest that fits is meant.
  std::optional<Quantity> price_of_item() {
    const Item* found = nullptr;
    for (const Item& offer : ledger_.offers) {
      if (!offer.platform.empty() && rest_.starts_with(offer.id) &&
          (found == nullptr || offer.id.size() > found->id.size()))
        found = &offer;
    }
    if (found == nullptr) return std::nullopt;
    rest_.remove_prefix(found->id.size());
    if (!contains(" +-*/)%", rest_.substr(0, 1))) refuse("has an id that no search returned");
    if (!found->price) refuse("has an item with no price");
    const bool is_alone = trim(whole_) == found->id;
    const Price price = is_alone ? Price{*found->price, found->currency} : *found->compared_price();
    return Quantity{to_double(price.amount), price.currency,
                    OfferSet().set(found - ledger_.offers.data())};
  }

  std::string_view whole_;
  std::string_view rest_;
  const Ledger& ledger_;
  std::vector<Quantity>& figures_;
  bool has_minus_ = false;
  bool is_scaled_ = false;  ///< The model multiplied a ratio by 100 itself.
};

}  // namespace

Filled fill_formulas(std::string_view text, const Ledger& ledger) {
  // A model may write the sign of the currency or of the percentage too.
  static const Pattern braces(R"(\p{Sc}?\{\{([^{}]{1,300})\}\}( ?%| ?\p{Sc}(?! ?[\d{]))?)");
  Filled filled;
  std::size_t done = 0;
  for (const Match& match : braces.find_all(text)) {
    const bool lacks_sign = match.groups[2].ends_with('%') && !trim(match.groups[1]).ends_with('%');
    const std::string formula =
        replace_all(replace_all(match.groups[1], "×", "*"), "−", "-") + (lacks_sign ? "%" : "");
    filled.text += text.substr(done, match.begin - done);
    filled.text += Formula(formula, ledger, filled.figures).work_out();
    done = match.end;
  }
  filled.text += text.substr(done);
  static const Pattern broken(R"(\{\{|\}\}|\{[\w.-]+:[\w-]+\})");
  if (!broken.occurs_in(filled.text)) return filled;
  fail(ErrorCode::rejected, "a formula needs two braces on each side");
}

}  // namespace tine::shop
