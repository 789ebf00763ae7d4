#include "protocols/whole_file.hpp"

#include <array>
#include <fstream>

#include <fmt/format.h>

#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine {

WholeFile read_whole_file(const std::filesystem::path& file, std::size_t max_bytes) {
  const auto failure = [](std::errc code) { return WholeFile{.error = make_error_code(code)}; };
  std::error_code error;
  if (std::filesystem::is_directory(file, error)) return failure(std::errc::is_a_directory);
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return {.error = {errno, std::generic_category()}};
  WholeFile whole;
  if (const auto size = std::filesystem::file_size(file, error); !error) {
    if (size > max_bytes) return failure(std::errc::file_too_large);
    whole.bytes.reserve(size);
  }
  // A pipe tells no size beforehand.
  std::array<char, 1U << 16U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    if (whole.bytes.size() + stream.gcount() > max_bytes) return failure(std::errc::file_too_large);
    whole.bytes.append(block.data(), stream.gcount());
  }
  if (stream.bad()) return failure(std::errc::io_error);
  return whole;
}

std::string read_small_file(const std::filesystem::path& file, std::size_t max_bytes) {
  auto [bytes, error] = read_whole_file(file, max_bytes);
  if (!error) return std::move(bytes);
  throw Exception(ErrorCode::bad_setting,
                  error == std::errc::file_too_large
                      ? fmt::format("{} is longer than {} bytes", file.string(), max_bytes)
                      : fmt::format("cannot read {}: {}", file.string(), error.message()));
}

std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_small_file(file, max_bytes);
  if (!is_utf8(text) || text.find('\0') != std::string::npos) {
    throw Exception(ErrorCode::bad_setting,
                    file.string() + " is not UTF-8; save it in that encoding");
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace tine
