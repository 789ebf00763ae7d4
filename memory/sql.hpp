#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tine::memory {

/// Null, a number or a truth value, or any bytes.
using Cell = std::variant<std::monostate, std::int64_t, std::string>;
using Cells = std::vector<Cell>;

inline std::optional<std::int64_t> number_in(const Cell& cell) {
  const auto* number = std::get_if<std::int64_t>(&cell);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

inline std::string bytes_in(Cell cell) {
  auto* bytes = std::get_if<std::string>(&cell);
  return bytes != nullptr ? std::move(*bytes) : "";
}

/// What SQLite and PostgreSQL have in common. Failures throw `storage` and say what to do.
class Sql {
 public:
  virtual ~Sql() = default;

  /// Runs one statement, which is prepared once and kept. Each ? in it takes the next argument.
  virtual std::vector<Cells> run(std::string_view sql, const Cells& arguments) = 0;

  /// A statement whose result nobody needs. It may wait for the next round trip, and fail there.
  virtual void send(std::string_view sql, const Cells& arguments) { run(sql, arguments); }

  /// Where round trips count, this plays `work` against no rows, with its writes left out, and
  /// makes all its reads in one trip. When they come again, each is answered as it stood then.
  virtual void read_ahead(const std::function<void()>& /*work*/) {}

  /// True for PostgreSQL.
  virtual bool is_shared() const { return false; }

  [[noreturn]] virtual void refuse(std::string_view why) const = 0;

  /// The first cell of the result; 0 if there is none.
  std::int64_t number(std::string_view sql, const Cells& arguments = {}) {
    const std::vector<Cells> rows = run(sql, arguments);
    return rows.empty() ? 0 : number_in(rows[0][0]).value_or(0);
  }
};

}  // namespace tine::memory
