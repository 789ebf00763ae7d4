#pragma once

// Each line of a trace is a JSON object whose last member is a checksum of the bytes before it,
// seeded with the checksum of the line above.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tine/json.hpp"

namespace tine::trace {

inline constexpr std::string_view format_name = "tine-trace";
inline constexpr int format_version = 2;

/// The length of `,"sum":"…"}` and the line break.
inline constexpr std::size_t seal_bytes = 27;

inline constexpr std::size_t id_digits = 16;
using QuotedId = std::array<char, id_digits + 2>;

QuotedId quoted_id(std::uint64_t id);

/// Appends sixteen hexadecimal digits in quotes.
void append_id(std::string& out, std::uint64_t id);
std::optional<std::uint64_t> parse_id(std::string_view digits);

/// Appends `open_object`, which lacks its closing brace, as a line. Returns the new checksum.
std::uint64_t append_line(std::string& out, std::string_view open_object, std::uint64_t last_sum);

/// The checksum at the end of `text`, which ends with a line break.
std::optional<std::uint64_t> last_sum_of(std::string_view text);

/// Whether a line, given with its line break, has the right checksum.
bool is_sealed(std::string_view line, std::uint64_t last_sum);

/// Parses a line, given with its line break. Throws `storage` if it or its checksum is wrong.
Json parse_line(std::string_view line, std::uint64_t last_sum);

/// Throws `storage` unless `record` starts a trace of a version that this build reads.
void check_start_record(const Json& record);

}  // namespace tine::trace
