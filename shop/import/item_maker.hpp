#pragma once

#include "shop/catalog/item.hpp"
#include "shop/import/cell_text.hpp"
#include "shop/import/record.hpp"

namespace tine::shop {

/// Answers what one cell cannot tell from the rest of its file, which it reads only if it must.
class Survey {
 public:
  Survey(Walk walk_again, const ReadOptions& own_options, FileReport& own_report)
      : options(own_options), report(own_report), walk_again_(std::move(walk_again)) {}

  /// Whether `price`, such as 1.299, is about one or about a thousand, going by the other prices in
  /// its currency. Fails if they do not tell.
  DecimalMark decimal_mark(const std::string& price, const std::string& currency, std::size_t line);

  /// The days that `date` may mean, going by the file's other dates. The earliest comes first.
  Texts days(std::string_view date);

  /// 5, 10 or 100.
  double rating_scale();

  const ReadOptions& options;
  FileReport& report;
  const std::string day = today();  ///< Of the import.

 private:
  Walk walk_again_;
  std::optional<std::map<std::string, std::set<DecimalMark>>> marks_;
  std::set<std::string> noted_currencies_;
  std::optional<std::set<DayOrder>> shown_orders_;
  std::optional<double> rating_scale_;
};

/// `platform` is for a record that names none.
Item make_item(Record& record, const std::string& platform, Survey& file);

}  // namespace tine::shop
