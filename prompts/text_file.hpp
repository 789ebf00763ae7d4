#pragma once

#include <filesystem>
#include <string>

namespace tine::prompts {

/// The bytes of a file that a person wrote. Throws `bad_setting`.
std::string read_small_file(const std::filesystem::path& file, std::size_t max_bytes = 1U << 20);

/// The same text whichever editor saved it, so that a prefix made of it is the same too.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes = 1U << 20);

}  // namespace tine::prompts
