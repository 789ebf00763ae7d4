#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/describe/enum.hpp>

namespace tine::shop {

BOOST_DEFINE_ENUM_CLASS(Field, id, platform, title, price, sale_price, sale_start, sale_end,
                        currency, brand, model, gtin, category, material, color, size, condition,
                        description, attributes, dimensions, url, rating, stock, weight, shipping)

/// These serve only to tie a variant to its product.
BOOST_DEFINE_ENUM_CLASS(Link, handle, parent, sku, row_type, status, stock_tracker, stock_policy,
                        option1_name, option1, option2_name, option2, option3_name, option3)

inline constexpr std::size_t field_count = static_cast<std::size_t>(Field::shipping) + 1;
inline constexpr std::size_t cell_count = field_count + static_cast<std::size_t>(Link::option3) + 1;

constexpr std::size_t cell_of(Field field) {
  return static_cast<std::size_t>(field);
}
constexpr std::size_t cell_of(Link link) {
  return field_count + static_cast<std::size_t>(link);
}

std::string cell_name(std::size_t cell);

/// The field that a header name stands for.
std::optional<Field> field_named(std::string_view name);

/// Which column holds each field, going by the user's map and then by the vocabulary's header
/// names.
class Columns {
 public:
  /// Throws `bad_input` if `map` names no field.
  Columns(const std::vector<std::string>& header, const std::map<std::string, std::string>& map);

  std::optional<std::size_t> at(std::size_t cell) const { return positions_[cell]; }
  template <class Cell>
  bool has(Cell cell) const {
    return at(cell_of(cell)).has_value();
  }

  /// How many columns were known by their names.
  std::size_t known() const { return known_; }

  /// What a header such as "Price (EUR)" or "Weight (kg)" adds to its name, or "".
  const std::string& unit(Field field) const { return units_[cell_of(field)]; }

  /// A header name that would be used but that two columns have, or "".
  const std::string& repeated_name() const { return repeated_name_; }

  /// A column that the map names and the header lacks, or "".
  const std::string& missing_column() const { return missing_column_; }

 private:
  std::array<std::optional<std::size_t>, cell_count> positions_;
  std::array<std::string, cell_count> units_;
  std::size_t known_ = 0;
  std::string repeated_name_;
  std::string missing_column_;
};

}  // namespace tine::shop
