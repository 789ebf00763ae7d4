#pragma once

#include <chrono>
#include <map>
#include <memory>

#include "memory/sql.hpp"
#include "tine/error.hpp"

struct pg_conn;
struct pg_result;

namespace tine::postgres {

using memory::Cells;

/// The server is away or the connection broke. A statement that was under way may have taken
/// effect.
struct Interrupted : Exception {
  using Exception::Exception;
};

/// For one thread at a time. Statements may also number their arguments, as $1.
class Connection final : public memory::Sql {
 public:
  /// Either side gives up on the other after `patience`, and a statement fails after
  /// `longest_wait`. Throws `bad_setting` for a bad URL.
  Connection(const std::string& url, std::chrono::milliseconds patience,
             std::chrono::milliseconds longest_wait);

  std::vector<Cells> run(std::string_view sql, const Cells& arguments) override;
  /// Several statements, with no arguments, in one round trip.
  void execute(const std::string& sql);
  [[noreturn]] void refuse(std::string_view why) const override;

  /// Alive, and in no transaction.
  bool is_idle() const;

 private:
  using Result = std::shared_ptr<pg_result>;

  Result await(int was_sent);
  Result checked(Result owned) const;
  const std::string& prepared(std::string_view sql);

  std::chrono::milliseconds longest_wait_;
  std::shared_ptr<pg_conn> connection_;
  std::map<std::string, std::string, std::less<>> statements_;
};

}  // namespace tine::postgres
