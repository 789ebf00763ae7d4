#pragma once

#include <filesystem>
#include <string>
#include <system_error>

namespace tine {

struct WholeFile {
  std::string bytes;
  std::error_code error;  ///< `file_too_large` beyond the limit.
};

/// Every reader of a whole file starts here, and words the error in its own way. It may be a pipe.
WholeFile read_whole_file(const std::filesystem::path& file, std::size_t max_bytes);

/// The bytes of a file that a person wrote. Throws `bad_setting`.
std::string read_small_file(const std::filesystem::path& file, std::size_t max_bytes = 1U << 20);

/// The same text whichever editor saved it, so that a prefix made of it is the same too.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes = 1U << 20);

}  // namespace tine
