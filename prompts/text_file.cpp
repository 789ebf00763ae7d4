#include "prompts/text_file.hpp"

#include <array>
#include <fstream>

#include <fmt/format.h>

#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine::prompts {

std::string read_small_file(const std::filesystem::path& file, std::size_t max_bytes) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  for (std::array<char, 8192> block{}; stream && bytes.size() <= max_bytes;)
    bytes.append(block.data(), stream.read(block.data(), block.size()).gcount());
  if (!stream.is_open() || stream.bad()) {
    throw Exception(ErrorCode::bad_setting, fmt::format("cannot read {}: {}", file.string(),
                                                        std::generic_category().message(errno)));
  }
  if (bytes.size() > max_bytes) {
    throw Exception(ErrorCode::bad_setting,
                    fmt::format("{} is longer than {} bytes", file.string(), max_bytes));
  }
  return bytes;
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

}  // namespace tine::prompts
