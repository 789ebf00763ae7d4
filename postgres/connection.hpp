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

/// For one thread at a time. Statements may also number their arguments, as $1. They gather until a
/// result is needed, and then share one round trip.
class Connection final : public memory::Sql {
 public:
  /// Either side gives up on the other after `patience`, and a statement fails after
  /// `longest_wait`. Throws `bad_setting` for a bad URL.
  Connection(const std::string& url, std::chrono::milliseconds patience,
             std::chrono::milliseconds longest_wait);

  std::vector<Cells> run(std::string_view sql, const Cells& arguments) override;
  void send(std::string_view sql, const Cells& arguments) override;
  void read_ahead(const std::function<void()>& work) override;
  bool is_shared() const override { return true; }
  [[noreturn]] void refuse(std::string_view why) const override;

  /// Several statements, with no arguments, in one round trip.
  void execute(const std::string& sql);

  void begin(std::string_view statement);
  void commit();
  /// Undoes a transaction that is open, and does not wait for that. False if the connection is
  /// lost.
  bool let_go();

 private:
  using Result = std::shared_ptr<pg_result>;

  struct Statement {
    std::string sql;
    Cells arguments;
    bool is_wanted = false;
    std::vector<Cells> rows;
  };

  /// Sends what has gathered, and returns it with the results.
  std::vector<Statement> exchange();
  /// True if it has to be prepared first.
  bool dispatch(const Statement& statement);
  void skip_unread();
  /// Null between two statements.
  Result await();
  Result next_result();
  /// The server's message if it refused the statement. Throws `Interrupted` if that may pass.
  std::optional<std::string> fault_in(const Result& result) const;
  void require_alive(int has_worked) const;

  std::chrono::milliseconds longest_wait_;
  std::shared_ptr<pg_conn> connection_;
  std::map<std::string, std::string, std::less<>> names_;  ///< Of prepared statements.
  int names_given_ = 0;
  std::vector<Statement> gathered_;
  std::vector<Statement> read_ahead_;
  bool is_rehearsing_ = false;
  bool is_in_transaction_ = false;  ///< As far as the server knows.
  bool will_begin_ = false;
  int unread_trips_ = 0;
};

}  // namespace tine::postgres
