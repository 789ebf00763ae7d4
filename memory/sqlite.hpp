#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "memory/sql.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace tine::memory {

/// One connection, for one thread at a time. Failures throw `storage` and say what to do.
class Database final : public Sql {
 public:
  /// A statement in use. Values reach SQL only as its parameters.
  class Query {
   public:
    Query(Database& database, sqlite3_stmt* statement)
        : database_(database), statement_(statement) {}
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    ~Query();

    void bind(std::optional<std::int64_t> number);
    void bind(std::string_view text);
    void bind_all(const Cells& arguments);

    /// False after the last row.
    bool step();
    std::optional<std::int64_t> number(int column) const;
    std::string text(int column) const;
    Cells row() const;

   private:
    Database& database_;
    sqlite3_stmt* statement_;
    int bound_ = 0;
  };

  Database(std::string path, std::chrono::milliseconds lock_wait);
  /// Changes no file, and makes none.
  struct ReadOnly {};
  Database(ReadOnly, std::string path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() override;

  /// Prepared once and kept.
  Query query(std::string_view sql);
  void execute(const std::string& sql);
  std::vector<Cells> run(std::string_view sql, const Cells& arguments) override;

  /// For a lock that another connection holds.
  void wait_at_most(std::chrono::milliseconds time);
  void enable_wal();
  /// An exception undoes it.
  void transact(std::string_view begin, const std::function<void()>& work);

  [[noreturn]] void refuse(std::string_view why) const override;

 private:
  void check(int code) const;

  std::string path_;
  std::chrono::milliseconds lock_wait_;
  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>, std::less<>> statements_;
};

}  // namespace tine::memory
