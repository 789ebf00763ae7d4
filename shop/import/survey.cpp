#include "shop/import/record.hpp"

namespace tine::shop {

DecimalMark Survey::decimal_mark(const std::string& price, const std::string& currency,
                                 std::size_t line) {
  if (options.decimal_mark) return *options.decimal_mark;
  if (!marks_) {
    marks_.emplace();
    walk_again_([this](const Record& record) {
      const std::string stated =
          currency_code(record[Field::currency], options.currency).value_or(options.currency);
      for (const Field field : {Field::price, Field::sale_price}) {
        const PriceCell cell(record[field]);
        if (const auto mark = cell.evident_mark())
          (*marks_)[currency_code(cell.unit, stated).value_or(stated)].insert(*mark);
      }
    });
  }
  const std::set<DecimalMark>& marks = (*marks_)[currency];
  const bool has_comma = contains(PriceCell(price).number, ',');
  const DecimalMark as_thousands = has_comma ? DecimalMark::point : DecimalMark::comma;
  const bool has_no_cents = contains(Texts{"IDR", "VND", "JPY", "KRW", "CLP"}, currency);
  if (marks.size() > 1 || (marks.empty() && !has_comma && !has_no_cents))
    report.fail(
        fmt::format("line {}: the price \"{}\" could have decimals or thousands; import it with "
                    "--decimal-mark point or --decimal-mark comma",
                    line, price));
  const DecimalMark mark = marks.empty() ? as_thousands : *marks.begin();
  if ((marks.empty() || mark != as_thousands) && noted_currencies_.insert(currency).second)
    report.assume(fmt::format("assumed that \"{}\" has {} (--decimal-mark)", price,
                              mark == as_thousands ? "thousands" : "three decimals"));
  return mark;
}

Texts Survey::days(std::string_view date) {
  const std::map<DayOrder, std::string> days = read_days(date);
  if (days.empty()) return {};
  const auto [early, late] = std::minmax(days.begin()->second, days.rbegin()->second);
  if (early == late) return {early};
  if (!shown_orders_) {
    shown_orders_.emplace();
    walk_again_([this](const Record& record) {
      for (const Field field : {Field::sale_start, Field::sale_end, Field::created}) {
        if (const auto other = read_days(record[field]); other.size() == 1)
          shown_orders_->insert(other.begin()->first);
      }
    });
  }
  if (shown_orders_->size() == 1) return {days.at(*shown_orders_->begin())};
  return {early, late};
}

double Survey::rating_scale() {
  if (rating_scale_) return *rating_scale_;
  std::map<int, std::size_t> counts;
  std::size_t all = 0;
  walk_again_([&](const Record& record) {
    const std::string_view text = record[Field::rating];
    double rating = 0;
    std::from_chars(text.begin(), text.end(), rating);
    if (rating <= 0 || text.ends_with("/10") || text.ends_with("of 10")) return;
    ++all;
    ++counts[rating <= 5 ? 5 : rating <= 10 ? 10 : 100];
  });
  // A stray value does not change the scale.
  const int scale = counts[100] * 4 > all ? 100 : counts[10] * 4 > all ? 10 : 5;
  if (scale != 5) report.assume(fmt::format("assumed that ratings are out of {}", scale));
  return *(rating_scale_ = scale);
}

}  // namespace tine::shop
