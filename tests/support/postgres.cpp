#include "tests/support/postgres.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "postgres/database.hpp"
#include "tests/support/shell.hpp"

namespace tine::test {
namespace {

std::string server_folder() {
  const char* folder =
      std::getenv("TINE_TEST_POSTGRES");  // NOLINT(concurrency-mt-unsafe): never set
  return folder != nullptr ? folder : "";
}

}  // namespace

std::string new_database() {
  if (server_folder().empty()) return "";
  const auto url = [](std::string_view name) {
    return fmt::format("postgresql://tine@/{}?host={}", name, server_folder());
  };
  const std::string name = fmt::format("test{}", postgres::random_token());
  postgres::Connection(url("postgres"), std::chrono::minutes(1), std::chrono::minutes(1))
      .execute("CREATE DATABASE " + name);
  return url(name);
}

void crash_postgres() {
  run_in_shell(R"("$TINE_TEST_POSTGRES/ctl" stop --mode immediate)");
}

void start_postgres() {
  run_in_shell(R"("$TINE_TEST_POSTGRES/ctl" start)");
}

}  // namespace tine::test
