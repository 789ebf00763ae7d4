#pragma once

#include "shop/catalog/item.hpp"
#include "shop/import/cell_text.hpp"
#include "shop/import/survey.hpp"

namespace tine::shop {

/// Turns the records of one file into items.
class ItemMaker {
 public:
  ItemMaker(std::string platform, const ReadOptions& options, Survey& survey, FileReport& report)
      : platform_(std::move(platform)), options_(options), survey_(survey), report_(report) {}

  Item make(Record& record);

  bool saw_a_price() const { return saw_a_price_; }

 private:
  bool is_on_sale(const Record& record) const;
  std::optional<Money> adjusted(Money amount, const std::string& currency, const Record& record);
  /// Returns why the price could not be read, or "".
  std::string set_price(Item& item, const Record& record);
  void set_shipping(Item& item, const Record& record);
  std::optional<Money> read_amount(const Record& record, const std::string& text,
                                   const std::string& currency);
  std::optional<double> read_rating(const std::string& cell);

  std::string platform_;
  const ReadOptions& options_;
  std::string today_ = today();
  Survey& survey_;
  FileReport& report_;
  bool saw_a_price_ = false;
};

}  // namespace tine::shop
