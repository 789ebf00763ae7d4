// Stands in for this folder with -DTINE_POSTGRES=OFF. No `Database` can be made, so nothing that
// takes one is ever called.

#include "postgres/journals.hpp"
#include "postgres/migration.hpp"
#include "postgres/rate_sharer.hpp"
#include "postgres/store.hpp"

namespace tine::postgres {
namespace {

[[noreturn]] void left_out() {
  throw Exception(ErrorCode::bad_setting,
                  "a store needs PostgreSQL, and this Tine was built with -DTINE_POSTGRES=OFF");
}

}  // namespace

// clang-format off
// NOLINTBEGIN(performance-unnecessary-value-param)
std::shared_ptr<Database> database_of(const Store&) { return nullptr; }
bool are_leased(const JournalStore&) { return false; }

Database::Database(std::string, const ClusterOptions&) : lease_(), wait_() { left_out(); }
void Database::write_for(const std::string&, const Work&) { left_out(); }
std::vector<Cells> Database::run(std::string_view, const Cells&) { left_out(); }
void Database::refuse(std::string_view) const { left_out(); }

std::vector<Cells> Connection::run(std::string_view, const Cells&) { left_out(); }
void Connection::send(std::string_view, const Cells&) { left_out(); }
void Connection::read_ahead(const std::function<void()>&) { left_out(); }
void Connection::refuse(std::string_view) const { left_out(); }

RateSharer::RateSharer(std::shared_ptr<Database>, std::string, std::function<void(int)>) { left_out(); }
RateSharer::~RateSharer() = default;

std::unique_ptr<Store> make_store(std::shared_ptr<Database>) { left_out(); }
std::unique_ptr<JournalStore> make_journals(const std::shared_ptr<Database>&, std::string_view) { left_out(); }
bool is_leased(Database&, const std::string&) { left_out(); }
Migration migrate(const std::filesystem::path&, Database&) { left_out(); }
// NOLINTEND(performance-unnecessary-value-param)
// clang-format on

}  // namespace tine::postgres
