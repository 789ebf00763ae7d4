#include "trace/lines.hpp"

#include <charconv>

#include <fmt/format.h>

#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "tine/error.hpp"

namespace tine::trace {
namespace {

constexpr std::string_view seal_start = R"(,"sum":)";

}  // namespace

QuotedId quoted_id(std::uint64_t id) {
  QuotedId quoted{};
  quoted.front() = quoted.back() = '"';
  for (std::size_t i = id_digits; i > 0; --i, id >>= 4) quoted[i] = "0123456789abcdef"[id & 0xf];
  return quoted;
}

void append_id(std::string& out, std::uint64_t id) {
  const QuotedId quoted = quoted_id(id);
  out.append(quoted.data(), quoted.size());
}

std::optional<std::uint64_t> parse_id(std::string_view digits) {
  std::uint64_t id = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), id, 16).ptr;
  const bool whole = digits.size() == id_digits && end == digits.data() + id_digits;
  return whole ? std::optional(id) : std::nullopt;
}

std::uint64_t append_line(std::string& out, std::string_view open_object, std::uint64_t last_sum) {
  const std::uint64_t sum = digest(open_object, last_sum);
  append_id(out.append(open_object).append(seal_start), sum);
  out += "}\n";
  return sum;
}

std::optional<std::uint64_t> last_sum_of(std::string_view text) {
  if (text.size() < seal_bytes) return std::nullopt;
  const std::string_view seal = text.substr(text.size() - seal_bytes);
  if (!seal.starts_with(seal_start)) return std::nullopt;
  return parse_id(seal.substr(seal_start.size() + 1, id_digits));
}

bool is_sealed(std::string_view line, std::uint64_t last_sum) {
  const auto sum = last_sum_of(line);
  return sum && line.ends_with("\"}\n") &&
         *sum == digest(line.substr(0, line.size() - seal_bytes), last_sum);
}

Json parse_line(std::string_view line, std::uint64_t last_sum) {
  if (!is_sealed(line, last_sum)) {
    throw Exception(ErrorCode::storage, "the checksum is wrong: the file was changed or damaged");
  }
  return Json::parse(line);
}

void check_start_record(const Json& record) {
  if (text_member(record, "format") != format_name) {
    throw Exception(ErrorCode::storage, "this is not a Tine trace");
  }
  if (const Json& version = member(record, "version");
      !version.is_number_integer() || version < 1 || version > format_version) {
    throw Exception(ErrorCode::storage,
                    fmt::format("the trace has format version {}, and this build reads 1 to {}",
                                dump_json(version), format_version));
  }
}

}  // namespace tine::trace
