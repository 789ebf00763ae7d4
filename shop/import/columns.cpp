#include "shop/import/columns.hpp"

#include <algorithm>
#include <charconv>

#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>
#include <fmt/format.h>

#include "protocols/text.hpp"
#include "shop/catalog/lexicon.hpp"
#include "shop/catalog/money.hpp"
#include "tine/error.hpp"

namespace tine::shop {
namespace {

constexpr std::size_t longest_heading = 100;

struct Claim {
  std::size_t cell = 0;
  std::size_t rank = 0;  ///< Lower is better.
};

std::vector<Claim> claims_of(const std::string& squeezed_name) {
  std::vector<Claim> claims;
  for (const auto& [name, rank] : Lexicon::get().claims_of(squeezed_name)) {
    if (Field field{}; boost::describe::enum_from_string(name.c_str(), field))
      claims.push_back({cell_of(field), rank});
    if (Link link{}; boost::describe::enum_from_string(name.c_str(), link))
      claims.push_back({cell_of(link), rank});
  }
  return claims;
}

bool is_known(const std::string& squeezed_name) {
  return !claims_of(squeezed_name).empty();
}

/// Of several, the last in the order of `Field`.
std::optional<Field> field_of(const std::string& squeezed_name) {
  std::optional<Field> field;
  for (const Claim& claim : claims_of(squeezed_name)) {
    if (claim.cell < field_count && (!field || claim.cell > cell_of(*field)))
      field = static_cast<Field>(claim.cell);
  }
  return field;
}

struct Heading {
  std::string name;
  std::string unit;
};

bool is_unit(const std::string& word) {
  return currency_code(word) || word == "kg" || word == "g" || word == "grams" || word == "lb" ||
         word == "lbs" || word == "oz";
}

Heading read_heading(std::string_view text) {
  text = clip(trim(text), longest_heading);
  if (text.starts_with("g:")) text.remove_prefix(2);
  const std::string plain = fold(text);
  const std::string bare = plain.substr(0, plain.find_last_not_of(")] *:") + 1);
  if (const auto cut = bare.find_last_of("([ _");
      cut != std::string::npos && is_unit(bare.substr(cut + 1))) {
    std::string name = squeeze(bare.substr(0, cut));
    if (!is_known(name) && name.ends_with("in")) name.resize(name.size() - 2);
    if (is_known(name)) return {name, bare.substr(cut + 1)};
  }
  Heading whole{squeeze(plain), plain.find("grams") != std::string::npos ? "g" : ""};
  // A symbol is lost with the punctuation: "Preis€", "Price in $".
  for (const std::string_view symbol : {"€", "£", "¥", "₹"}) {
    if (plain.find(symbol) != std::string::npos) whole.unit = symbol;
  }
  // A remark in brackets, as in "Price (incl. VAT)", does not change the name.
  const std::string start = squeeze(plain.substr(0, plain.find_first_of("([")));
  const auto says = [&](std::string_view word) { return plain.find(word) != std::string::npos; };
  // That of a price may also change its unit, as "(pence)" does.
  const bool is_harmless =
      (field_of(start) != Field::price && field_of(start) != Field::sale_price) ||
      !whole.unit.empty() || says("$") ||
      std::ranges::any_of(
          std::array{"vat", "tax", "mwst", "ttc", "net", "gross", "brutto", "税", "(元"}, says);
  if (!is_known(whole.name) && is_known(start) && is_harmless) whole.name = start;
  return whole;
}

std::size_t cell_named(const std::string& field) {
  std::vector<std::string> names;
  for (std::size_t cell = 0; cell < field_count; ++cell) {
    if (names.emplace_back(cell_name(cell)) == field) return cell;
  }
  throw Exception(ErrorCode::bad_input, fmt::format("--map takes one of the fields {}; not {}",
                                                    fmt::join(names, ", "), one_line(field)));
}

std::optional<std::size_t> find_column(const std::vector<std::string>& header,
                                       const std::string& column) {
  std::size_t number = 0;
  const char* end = column.data() + column.size();
  if (!column.empty() && std::from_chars(column.data(), end, number).ptr == end) {
    return number >= 1 && number <= header.size() ? std::optional(number - 1) : std::nullopt;
  }
  auto found = std::ranges::find(header, trim(column), trim);
  if (found == header.end()) found = std::ranges::find(header, squeeze(column), squeeze);
  return found == header.end() ? std::nullopt : std::optional(found - header.begin());
}

}  // namespace

std::string cell_name(std::size_t cell) {
  return cell < field_count
             ? boost::describe::enum_to_string(static_cast<Field>(cell), "")
             : boost::describe::enum_to_string(static_cast<Link>(cell - field_count), "");
}

std::optional<Field> field_named(std::string_view name) {
  return field_of(read_heading(name).name);
}

Columns::Columns(const std::vector<std::string>& header,
                 const std::map<std::string, std::string>& map) {
  std::array<bool, cell_count> is_mapped{};
  std::vector<bool> is_taken(header.size());
  for (const auto& [field, column] : map) {
    const std::size_t cell = cell_named(field);
    is_mapped[cell] = true;
    if (column.empty()) continue;  // Says that the file has no such field.
    positions_[cell] = find_column(header, column);
    if (!positions_[cell]) {
      missing_column_ = column;
      continue;
    }
    is_taken[*positions_[cell]] = true;
    const std::string& name = header[*positions_[cell]];
    units_[cell] = read_heading(name).unit;
    if (field_named(name) || squeeze(name) == squeeze(column)) ++known_;
  }
  // The user's choice of the price is not overruled by a column that they did not name.
  is_mapped[cell_of(Field::sale_price)] |= is_mapped[cell_of(Field::price)];

  std::array<std::size_t, cell_count> ranks{};
  std::array<bool, cell_count> is_repeated{};
  for (std::size_t position = 0; position < header.size(); ++position) {
    if (is_taken[position]) continue;
    const auto [name, unit] = read_heading(header[position]);
    for (const auto [cell, rank] : claims_of(name)) {
      if (is_mapped[cell] || (positions_[cell] && rank > ranks[cell])) continue;
      is_repeated[cell] = positions_[cell] && rank == ranks[cell];
      if (is_repeated[cell]) continue;
      if (!positions_[cell] && cell < field_count) ++known_;
      positions_[cell] = position;
      ranks[cell] = rank;
      units_[cell] = unit;
    }
  }
  // "Amount" and "Cost" are the price only where no other column could be.
  if (const auto price = at(cell_of(Field::price)); price && !is_mapped[cell_of(Field::price)]) {
    const std::string name = squeeze(header[*price]);
    const auto says_price = [](const std::string& other) {
      return fold(other).find("price") != std::string::npos;
    };
    if ((name == "amount" || name == "cost") && std::ranges::any_of(header, says_price))
      positions_[cell_of(Field::price)].reset();
  }
  for (const Field field :
       {Field::id, Field::title, Field::price, Field::sale_price, Field::currency}) {
    if (is_repeated[cell_of(field)] && has(field)) repeated_name_ = header[*at(cell_of(field))];
  }
}

}  // namespace tine::shop
