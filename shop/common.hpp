#pragma once

// What nearly every file of the shop works with: text, JSON, errors and lists.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "tine/error.hpp"
#include "tine/json_text.hpp"
#include "tine/phrases.hpp"
#include "tine/text.hpp"
#include "tine/yaml.hpp"

/// The files that are compiled in.
namespace tine::embedded {
extern const std::string_view answer_chinese, answer_cues, cards_script, cards_style,
    catalog_brands, catalog_categories, catalog_columns, catalog_currencies, catalog_modifiers,
    catalog_weights, constraint_traits, import_platforms, shop_wordings, shopping_forms,
    shopping_prompt, shopping_tools;
}

namespace tine::shop {

namespace fs = std::filesystem;

using ErrorCode::bad_input, ErrorCode::bad_setting;
using std::ranges::all_of, std::ranges::any_of, std::ranges::none_of, std::ranges::count_if;
using std::ranges::find_if, std::ranges::max_element;
using std::ranges::stable_partition, std::ranges::stable_sort;

using Texts = std::vector<std::string>;

inline constexpr std::size_t npos = std::string_view::npos;

inline constexpr auto reversed = std::views::reverse;

/// The first element that passes `test`, or null.
auto* first_that(auto&& list, const auto& test) {
  const auto found = std::find_if(std::begin(list), std::end(list), test);
  return found == std::end(list) ? nullptr : &*found;
}

/// The first element that is `value`, or whose `part` is; or null.
template <class Part = std::identity>
auto* find_in(auto&& list, const auto& value, const Part& part = {}) {
  return first_that(list, [&](const auto& one) { return std::invoke(part, one) == value; });
}

template <class List, class Part = std::identity>
  requires(!std::convertible_to<const List&, std::string_view>)
bool contains(const List& list, const auto& value, const Part& part = {}) {
  return find_in(list, value, part) != nullptr;
}

bool contains(std::string_view text, const auto& part) {
  return text.find(part) != npos;
}

/// Null if the map has no such key.
auto* value_at(auto& map, const auto& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

void append(auto& list, auto&& more) {
  for (const auto& one : more) list.push_back(one);
}

void add_once(auto& list, const auto& one) {
  if (!contains(list, one)) list.push_back(one);
}

auto filtered(const auto& list, const auto& test) {
  std::vector<std::ranges::range_value_t<decltype(list)>> kept;
  std::ranges::copy_if(list, std::back_inserter(kept), test);
  return kept;
}

auto mapped(auto&& list, const auto& change) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(change, *std::begin(list)))>> changed;
  changed.reserve(std::ranges::distance(list));
  for (const auto& one : list) changed.push_back(std::invoke(change, one));
  return changed;
}

std::string joined(const auto& texts, std::string_view separator) {
  return fmt::to_string(fmt::join(texts, separator));
}

/// Empty if `end` comes first.
inline std::string_view slice(std::string_view text, std::size_t begin, std::size_t end) {
  return text.substr(begin, end - std::min(begin, end));
}

/// Overwrites a part of the text, so that the rest keeps its place.
inline void blank(std::string& text, std::size_t begin, std::size_t end, char with = ' ') {
  text.replace(begin, end - begin, end - begin, with);
}

inline bool is_there(const fs::path& file) {
  std::error_code ignored;
  return fs::exists(file, ignored);
}

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Parts...> message, Parts&&... parts) {
  throw Exception(code, fmt::format(message, std::forward<Parts>(parts)...));
}

}  // namespace tine::shop
