#include <algorithm>

#include "protocols/text.hpp"
#include "tine/readers.hpp"

namespace tine {
namespace {

std::size_t find_closing_quote(std::string_view text, std::size_t opening) {
  auto at = text.find('"', opening + 1);
  while (at != std::string::npos && text.substr(at).starts_with("\"\""))
    at = text.find('"', at + 2);
  return at;
}

}  // namespace

std::optional<Row> CsvReader::operator()() {
  if (rest_.empty()) return std::nullopt;
  Row row{.line = line_};
  for (bool more = true; more;) {
    if (auto quoted = take_quoted_cell()) {
      row.cells.push_back(std::move(*quoted));
    } else {
      const auto& cell = row.cells.emplace_back(take_plain_cell());
      if (cell.starts_with('"') && cell.find('"', 1) == std::string::npos)
        row.has_unclosed_quote = true;
    }
    more = rest_.starts_with(separator_);
    if (!rest_.empty()) rest_.remove_prefix(1);
  }
  ++line_;
  return row;
}

std::optional<std::string> CsvReader::take_quoted_cell() {
  const auto opening = rest_.find_first_not_of(' ');
  if (opening == std::string::npos || rest_[opening] != '"') return std::nullopt;
  const auto closing = find_closing_quote(rest_, opening);
  if (closing == std::string::npos) return std::nullopt;
  const auto end = std::min(rest_.find_first_not_of(' ', closing + 1), rest_.size());
  if (end < rest_.size() && rest_[end] != separator_ && rest_[end] != '\n') return std::nullopt;

  const auto content = rest_.substr(opening + 1, closing - opening - 1);
  line_ += std::ranges::count(content, '\n');
  rest_.remove_prefix(end);
  return replace_all(content, "\"\"", "\"");
}

std::string CsvReader::take_plain_cell() {
  const auto end =
      std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; });
  std::string cell(rest_.begin(), end);
  rest_.remove_prefix(cell.size());
  return cell;
}

}  // namespace tine
