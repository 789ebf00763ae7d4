#include <algorithm>

#include <fmt/format.h>

#include "protocols/text.hpp"
#include "tine/error.hpp"
#include "tine/readers.hpp"

namespace tine {
namespace {

constexpr std::size_t max_row_notices = 10;
constexpr std::size_t max_kept_rows = 1000;
constexpr std::size_t max_cause_bytes = 500;

}  // namespace

FileReport::FileReport(const std::filesystem::path& path, std::function<void(std::string)> notice)
    : file(one_line(path.string())), notice_(std::move(notice)) {}

void FileReport::fail(std::string_view cause) const {
  throw Exception(ErrorCode::bad_input,
                  fmt::format("{}: {}", file, one_line(cause, max_cause_bytes)));
}

void FileReport::assume(std::string_view text) {
  const std::string line = one_line(text);
  if (std::ranges::count(assumptions, line) == 0) tell(assumptions.emplace_back(line));
}

void FileReport::skip(std::size_t line, std::string_view reason) {
  add(skipped, line, "skipped: ", reason);
}

void FileReport::warn(std::size_t line, std::string_view reason) {
  add(warnings, line, "", reason);
}

void FileReport::finish() const {
  if (const std::size_t all = skipped.count + warnings.count; all > max_row_notices) {
    tell(fmt::format("{} more notes on rows are not shown", all - max_row_notices));
  }
}

void FileReport::add(Rows& rows, std::size_t line, std::string_view verb, std::string_view reason) {
  if (++rows.count <= max_kept_rows) rows.first.push_back({line, one_line(reason)});
  if (skipped.count + warnings.count <= max_row_notices)
    tell(fmt::format("line {}: {}{}", line, verb, one_line(reason)));
}

void FileReport::tell(std::string_view text) const {
  if (notice_) notice_(fmt::format("{}: {}", file, text));
}

}  // namespace tine
