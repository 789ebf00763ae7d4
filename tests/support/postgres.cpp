#include "tests/support/postgres.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "postgres/database.hpp"

namespace tine::test {
namespace {

std::string server_folder() {
  const char* folder =
      std::getenv("TINE_TEST_POSTGRES");  // NOLINT(concurrency-mt-unsafe): never set
  return folder != nullptr ? folder : "";
}

void control(std::string_view arguments) {
  const std::string command = fmt::format("\"$TINE_TEST_POSTGRES/ctl\" {}", arguments);
  // NOLINTNEXTLINE(concurrency-mt-unsafe,bugprone-command-processor): a fixed command
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
}

}  // namespace

std::string new_database() {
  if (server_folder().empty()) return "";
  const auto url = [](std::string_view name) {
    return fmt::format("postgresql://tine@/{}?host={}", name, server_folder());
  };
  const std::string name = fmt::format("test{}", postgres::random_token());
  postgres::Connection(url("postgres"), std::chrono::seconds(30))
      .execute("CREATE DATABASE " + name);
  return url(name);
}

void crash_postgres() {
  control("stop --mode immediate");
}

void start_postgres() {
  control("start");
}

}  // namespace tine::test
