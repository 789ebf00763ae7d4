#include "postgres/store.hpp"

#include "memory/sql_rows.hpp"

namespace tine::postgres {
namespace {

struct PostgresStore final : Store {
  explicit PostgresStore(std::shared_ptr<Database> shared) : database(std::move(shared)) {}

  void read(const Work& work) override {
    database->with_connection([&](Connection& connection) {
      connection.begin("BEGIN ISOLATION LEVEL REPEATABLE READ");
      work(*rows_of(connection));
    });
  }

  void write(const Work& work) override {
    database->write_alone([&](Connection& connection) { work(*rows_of(connection)); });
  }

  void write_for(const std::string& owner, const Work& work) override {
    database->write_for(owner, [&](Connection& connection) { work(*rows_of(connection)); });
  }

  /// Old row versions, the log and backups are the server's to clear.
  void scrub() override {}

  static std::unique_ptr<Transaction> rows_of(Connection& connection) {
    return memory::sql_rows(connection, "SELECT last_value FROM messages_id_seq WHERE is_called");
  }

  std::shared_ptr<Database> database;
};

}  // namespace

std::unique_ptr<Store> make_store(std::shared_ptr<Database> database) {
  return std::make_unique<PostgresStore>(std::move(database));
}

std::shared_ptr<Database> database_of(const Store& store) {
  const auto* ours = dynamic_cast<const PostgresStore*>(&store);
  return ours != nullptr ? ours->database : nullptr;
}

}  // namespace tine::postgres
