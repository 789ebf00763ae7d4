#include <doctest/doctest.h>

#include "memory/sqlite.hpp"
#include "tests/support/scratch_folder.hpp"

namespace tine::test {

TEST_CASE("the log of a database stays short, and a checkpoint leaves writers free") {
  const ScratchFolder folder;
  memory::Database first(folder.path() / "a.db", std::chrono::milliseconds(0));
  memory::Database second(folder.path() / "a.db", std::chrono::milliseconds(0));
  first.enable_wal();
  second.enable_wal();
  first.execute("CREATE TABLE blobs (bytes)");
  for (int row = 0; row < 30; ++row)
    (row % 2 == 0 ? first : second).execute("INSERT INTO blobs VALUES (zeroblob(1000000))");
  CHECK(std::filesystem::file_size(folder.path() / "a.db-wal") < 8'000'000);
  CHECK(second.number("SELECT count(*) FROM blobs") == 30);
}

}  // namespace tine::test
