#pragma once

#include "tine/readers.hpp"

namespace tine {

/// A file, or an unpacked sheet, is held in memory while it is read.
inline constexpr std::size_t max_file_bytes = std::size_t{512} << 20U;

std::string read_bytes(const std::filesystem::path& file, const FileReport& report);

/// What `text_in_file` makes of the bytes.
std::string to_text(std::string bytes, const std::string& encoding, FileReport& report);

/// The last step of `to_text`. A piece of a file must end after a line.
void unify_line_ends(std::string& text);

[[noreturn]] void refuse_size(const FileReport& report);

}  // namespace tine
