#include <doctest/doctest.h>

#include "server/byte_budget.hpp"
#include "server/kept_logs.hpp"

namespace tine::test {

TEST_CASE("the events of ended turns are kept up to a number of bytes, the latest first") {
  server::KeptLogs kept(250'000);
  const auto add = [&](const std::string& turn, std::size_t bytes) {
    const auto log = std::make_shared<server::EventLog>(turn, "s");
    log->add({.text = std::string(bytes, 'x')});
    log->finish({});
    kept.add(log);
  };
  for (const char* turn : {"1", "2", "2", "3"}) add(turn, 90'000);
  add("huge", 300'000);
  CHECK_FALSE(kept.find("1"));
  CHECK_FALSE(kept.find("huge"));
  CHECK(kept.find("2"));
  CHECK(kept.find("3"));
}

TEST_CASE("one user's buffers leave room for others, and small ones are always let through") {
  server::ByteBudget budget(1'000'000);
  auto anns = budget.take("ann", 400'000);
  CHECK_FALSE(budget.take("ann", 200'000));
  CHECK(budget.take("ann", 100));
  const auto bobs = budget.take("bob", 500'000);
  CHECK(bobs);
  CHECK_FALSE(budget.take("cy", 200'000));
  anns.reset();
  CHECK(budget.take("cy", 200'000));
}

}  // namespace tine::test
