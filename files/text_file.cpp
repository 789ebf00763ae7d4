#include "files/text_file.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include "protocols/text.hpp"

namespace tine {
namespace {

/// ICU's best guess. It needs a few kilobytes to be sure, so a short file is shown to it several
/// times. On titles it cannot tell the Latin code pages apart, and the Western one stands for all.
std::string guess_encoding(const std::string& bytes) {
  std::string sample = bytes.substr(0, 1 << 24);
  while (sample.size() < 2000) sample += bytes;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int32_t>(sample.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  const std::string name = match == nullptr ? "" : ucsdet_getName(match, &status);
  constexpr std::array latin{"",           "ISO-8859-1",   "ISO-8859-2",
                             "ISO-8859-9", "windows-1250", "windows-1254"};
  return std::ranges::count(latin, name) > 0 ? "windows-1252" : name;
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

}  // namespace

void refuse_size(const FileReport& report) {
  report.fail(fmt::format("is larger than the limit of {} MiB for one file; split it",
                          max_file_bytes >> 20U));
}

std::string read_bytes(const std::filesystem::path& file, const FileReport& report) {
  std::error_code error;
  const auto status = std::filesystem::status(file, error);
  if (status.type() == std::filesystem::file_type::not_found) report.fail("no such file");
  if (std::filesystem::is_directory(status)) report.fail("is a folder, not a file");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) report.fail(error ? error.message() : "cannot be opened for reading");

  std::string bytes;
  if (const auto size = std::filesystem::file_size(file, error); !error) {
    if (size > max_file_bytes) refuse_size(report);
    bytes.reserve(size);
  }
  // A pipe tells no size beforehand.
  std::array<char, 1U << 16U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    if (bytes.size() + stream.gcount() > max_file_bytes) refuse_size(report);
    bytes.append(block.data(), stream.gcount());
  }
  if (stream.bad()) report.fail("could not be read to its end");
  return bytes;
}

std::string to_text(std::string bytes, const std::string& encoding, FileReport& report) {
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    report.fail("is an old or encrypted Excel file; save it as xlsx or CSV");
  if (bytes.starts_with("\x1F\x8B")) report.fail("is compressed with gzip; unpack it first");
  const bool is_plain = encoding.empty() && is_utf8(bytes) && bytes.find('\0') == std::string::npos;
  const std::string name = is_plain || !encoding.empty() ? encoding : guess_encoding(bytes);
  std::string text = is_plain ? std::move(bytes) : decode(bytes, name, report);
  if (text.substr(0, 4096).find_first_of("\1\2\3\4\5\6") < 8 ||
      text.find('\0') != std::string::npos)
    report.fail("is not a text file; save it as CSV, JSON, XML or xlsx");
  if (name != encoding) report.assume("assumed the encoding " + name + " (--encoding)");
  unify_line_ends(text);
  if (text.ends_with('\x1A')) text.pop_back();  // DOS marks the end of a file so.
  if (trim(text).empty()) report.fail("is empty");
  return text;
}

}  // namespace tine
