#pragma once

#include <boost/describe/enum.hpp>

#include "shop/catalog/lexicon.hpp"
#include "shop/catalog/money.hpp"

namespace tine::shop {

/// What the user says about their files. All but the currency is found out if left empty.
struct ReadOptions {
  SharedLexicon lexicon;
  std::string currency = "USD";  ///< Of prices that name none.
  std::string platform;
  std::map<std::string, std::string> columns;  ///< By field: a header name, or a number from 1.
  std::string encoding;
  std::optional<DecimalMark> decimal_mark;
  /// Gets one line for each thing assumed and for the first rows that have a fault.
  std::function<void(std::string)> notice;
  std::function<void(std::string)> progress;
};

/// Those after `shipping` only say which rows are offers, and at what price.
BOOST_DEFINE_ENUM_CLASS(Field, id, platform, title, price, sale_price, sale_start, sale_end,
                        currency, brand, model, gtin, category, material, color, size, condition,
                        description, attributes, dimensions, url, rating, stock, weight, shipping,
                        surcharge, discount_amount, discount_percent, percent_paid, created, handle,
                        parent, children, sku, row_type, status, visible, stock_tracker,
                        stock_policy, options, option1_name, option1, option2_name, option2,
                        option3_name, option3, option4_name, option4, option5_name, option5,
                        option6_name, option6)

const char* name_of(Field field);
std::optional<Field> field_called(const std::string& name);

/// One value for each field.
template <class T>
struct ByField : std::array<T, static_cast<std::size_t>(Field::option6) + 1> {
  T& operator[](Field field) { return this->at(static_cast<std::size_t>(field)); }
  const T& operator[](Field field) const { return this->at(static_cast<std::size_t>(field)); }
  Field field_of(const T& value) const { return static_cast<Field>(&value - this->data()); }
};

/// The field of an item that a header name stands for.
std::optional<Field> field_named(std::string_view name, const Lexicon& lexicon);

struct Platform;

/// Which columns hold each field: by the user's map, then by the platform, then by the vocabulary.
struct Columns {
  /// Throws `bad_input` if the map names no field.
  Columns(Texts header, const ReadOptions& options);

  bool has(Field field) const { return !positions[field].empty(); }

  /// The column with a platform's header name, in any language.
  std::vector<std::size_t> headed(const std::string& name) const;

  /// The columns of a field, or else the one with this header name.
  std::vector<std::size_t> named(const std::string& name) const;

  Texts header;
  Texts names;                                  ///< Squeezed, and without a unit or a remark.
  Texts units;                                  ///< As in "Price (EUR)" or "Weight (kg)".
  ByField<std::vector<std::size_t>> positions;  ///< The best first.
  const Platform* platform = nullptr;
  std::size_t known = 0;       ///< How many fields were known by their names.
  std::string missing_column;  ///< One that the map names and the header lacks.
};

/// How one platform writes its exports. platforms.yaml explains the members.
struct Platform {
  /// For each field or header name, the values that it may have.
  using Condition = std::map<std::string, Texts>;

  struct Rule {
    Condition condition;
    Condition exception;
    std::string row_is;
    std::string skip;
    std::string note;
    std::map<Field, std::string> set;
  };

  /// The first that the header shows. The last one, which has no name, fits any header.
  static const Platform* of(const Columns& columns);

  std::string name;
  std::vector<Texts> has;
  Condition when;
  Condition amended_by;
  std::map<Field, Texts> columns;
  std::map<Field, Pattern> patterns;
  std::vector<Rule> rules;  ///< With those for all files at the end.
  std::string refusal;
  bool product_is_variant = false;
};

/// A platform's header name in each language, squeezed.
Texts translations_of(const std::string& name);

/// Whether a cell or a header name is one of the `wordings` of that meaning in platforms.yaml.
bool says(std::string_view text, const std::string& meaning);

}  // namespace tine::shop
