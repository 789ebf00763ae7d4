#include "shop/answer/prose.hpp"

namespace tine::shop {
namespace {

using Cells = Texts;

Cells cells_of(std::string_view row) {
  row = trim(row);
  if (row.starts_with('|')) row.remove_prefix(1);
  Cells cells;
  for (const auto cell : std::views::split(row, '|'))
    cells.emplace_back(trim(std::string_view(cell.begin(), cell.end())));
  return cells;
}

std::string row_as_list(const Cells& header, const Cells& row) {
  static const Pattern figure(R"(\p{Sc}|%|\d[.,]\d\d(?!\d)|^\P{L}*\d\P{L}*(?:\p{L}{1,7})?$)");
  const auto named = [&](std::size_t at) { return at < header.size() ? header[at] + ' ' : ""; };
  std::string labels = named(0) + "; ";
  std::vector<std::size_t> figures;
  for (std::size_t at = 0; at < row.size(); ++at) {
    // A remark further right may be about any cell, where one word is mostly the shop.
    const bool is_label = figures.empty() || !contains(row[at], ' ');
    if (figure.occurs_in(row[at])) {
      figures.push_back(at);
      // A quantity counts for the totals beside it.
      static const Pattern count(R"(^(\d{1,3})(?: ?[×x]|$))");
      if (const auto times = count.find(row[at]); times && at > 0)
        labels += times->groups[1] + " x; ";
    } else if (is_label && !row[at].empty()) {
      labels += row[at] + "; ";
    }
  }
  std::string list;
  for (const std::size_t at : figures) list += "- " + labels + named(at) + row[at] + '\n';
  return list;
}

}  // namespace

std::string without_markup(std::string_view markdown) {
  static const Pattern emphasis(
      R"(\*{2,3}|__|`|~~|\\(?=\p{Sc})|(?<=\S)\*|\*(?=\S)|(?<=\])\(\S+\))");
  static const Pattern rule(R"(^[ |:]*-[ |:-]*$)");
  // A narrow comma would tie two figures into one.
  std::string text = to_plain_width(replace_all(replace_all(markdown, "，", ", "), "、", ", "));
  for (auto marks = emphasis.find_all(text); const Match& mark : reversed(marks))
    text.erase(mark.begin, mark.end - mark.begin);

  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n'))
    lines.emplace_back(line.begin(), line.end());
  std::string plain;
  Cells header;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const bool is_row = contains(lines[at], '|');
    if (is_row && at + 1 < lines.size() && rule.occurs_in(lines[at + 1])) {
      header = cells_of(lines[at++]);
    } else if (is_row && !header.empty()) {
      plain += row_as_list(header, cells_of(lines[at]));
    } else {
      header.clear();
      plain.append(lines[at]) += '\n';
    }
  }
  return plain;
}

}  // namespace tine::shop
