#include "files/text_file.hpp"

#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <uchardet.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "protocols/text.hpp"
#include "protocols/whole_file.hpp"
#include "tine/phrases.hpp"

namespace tine {
namespace {

/// The words that are not ASCII, since only they tell an encoding, repeated up to a few kilobytes.
std::string foreign_words(std::string_view bytes) {
  constexpr std::string_view gaps = " ,;\t\r\n\"<>";
  const auto is_foreign = [](unsigned char c) { return c > 0x7F; };
  std::string words;
  while (!bytes.empty() && words.size() < 1U << 16U) {
    const std::string_view word = bytes.substr(0, bytes.find_first_of(gaps));
    if (std::ranges::any_of(word, is_foreign)) words.append(word) += ' ';
    bytes.remove_prefix(std::min(word.size() + 1, bytes.size()));
  }
  while (!words.empty() && words.size() < 2000) words += words;
  return words;
}

/// Windows saves no ISO-8859 page, so uchardet's name for one means its Western page.
std::string encoding_of(const std::string& bytes) {
  static const Pattern declared(R"(^<\?xml[^>]* encoding=["'](?!utf)([\w-]+))");
  if (const auto name = declared.find(to_utf8(bytes.substr(0, 100)))) return name->groups[1];
  const std::string words = foreign_words(bytes);
  const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(), uchardet_delete);
  uchardet_handle_data(detector.get(), words.data(), words.size());
  uchardet_data_end(detector.get());
  const std::string name = uchardet_get_charset(detector.get());
  if (!name.starts_with("UTF") && bytes[1] == 0) return "UTF-16LE";
  return name.empty() || name.starts_with("ISO-8859") ? "WINDOWS-1252" : name;
}

std::string decode(const std::string& bytes, const std::string& encoding, FileReport& report) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  if (converter.isNull()) report.fail("there is no encoding " + encoding);
  std::string text;
  icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()), converter.getAlias(), status)
      .toUTF8String(text);
  if (text.find("\uFFFD") != std::string::npos)
    report.assume("replaced some bytes that are not " + encoding);
  return text;
}

}  // namespace

/// In place, since the text may be large. Files that were joined have marks in the middle too.
void unify_line_ends(std::string& text) {
  constexpr std::string_view mark = "\uFEFF";
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == mark[0] && text.compare(at, mark.size(), mark) == 0) {
      at += mark.size() - 1;
    } else if (c != '\r' || text[at + 1] != '\n') {
      text[kept++] = c == '\r' ? '\n' : c;
    }
  }
  text.resize(kept);
}

void refuse_size(const FileReport& report) {
  report.fail(fmt::format("is larger than the limit of {} MiB for one file; split it",
                          max_file_bytes >> 20U));
}

std::string read_bytes(const std::filesystem::path& file, const FileReport& report) {
  using enum std::errc;
  auto [bytes, error] = read_whole_file(file, max_file_bytes);
  if (error == file_too_large) refuse_size(report);
  if (error == no_such_file_or_directory || error == not_a_directory) report.fail("no such file");
  if (error == is_a_directory) report.fail("is a folder, not a file");
  if (error == permission_denied) report.fail("cannot be opened for reading");
  if (error) report.fail(error == io_error ? "could not be read to its end" : error.message());
  return std::move(bytes);
}

std::string to_text(std::string bytes, const std::string& encoding, FileReport& report) {
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    report.fail("is an old or encrypted Excel file; save it as xlsx or CSV");
  if (bytes.starts_with("\x1F\x8B")) report.fail("is compressed with gzip; unpack it first");
  const bool is_plain = encoding.empty() && is_utf8(bytes) && bytes.find('\0') == std::string::npos;
  const std::string name = is_plain || !encoding.empty() ? encoding : encoding_of(bytes);
  std::string text = is_plain ? std::move(bytes) : decode(bytes, name, report);
  if (text.substr(0, 4096).find_first_of("\1\2\3\4\5\6") < 8 ||
      text.find('\0') != std::string::npos)
    report.fail("is not a text file; save it as CSV, JSON, XML or xlsx");
  unify_line_ends(text);
  if (name != encoding) {
    const std::string words = foreign_words(text);
    report.assume(fmt::format(R"(assumed the encoding {} (--encoding), and read "{}")", name,
                              clip(words.substr(0, words.find(' ')), 40)));
  }
  if (text.ends_with('\x1A')) text.pop_back();  // DOS marks the end of a file so.
  if (trim(text).empty()) report.fail("is empty");
  return text;
}

std::string text_in_file(const std::filesystem::path& file, const std::string& encoding,
                         FileReport& report) {
  return to_text(read_bytes(file, report), encoding, report);
}

}  // namespace tine
