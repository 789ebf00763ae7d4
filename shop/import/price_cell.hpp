#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shop/catalog/money.hpp"

namespace tine::shop {

/// A price as a shop wrote it, such as "$1,999.00" or "1.299,00 €", taken apart.
struct PriceCell {
  explicit PriceCell(std::string_view text);

  /// The decimal mark, if this price alone shows it: 12,50 does and 1,250 does not.
  std::optional<DecimalMark> evident_mark() const;

  /// Whether the amount depends on the decimal mark.
  bool is_ambiguous() const;

  std::string number;
  std::string unit;  ///< Whatever stands around the number.
};

/// A spreadsheet's cell with the currency that its format shows, as in `#,##0.00\ [$€-407]`.
std::string spell_cell(std::string value, bool is_number, std::string_view format);

/// The ISO code for `unit`. A symbol such as "$" or "kr" gives `context` if that currency is
/// written so.
std::optional<std::string> resolve_currency(std::string_view unit, const std::string& context);

}  // namespace tine::shop
