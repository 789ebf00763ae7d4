#include "server/event_log.hpp"

#include <doctest/doctest.h>

#include "tests/support/checks.hpp"

namespace tine::test {
namespace {

std::vector<std::string> type_alone(const server::TurnEvent& event) {
  return {std::string(event.type)};
}

}  // namespace

TEST_CASE("a reader is handed a little at a time, however far behind it is") {
  const auto log = std::make_shared<server::EventLog>("t", "s");
  const auto whole = [](const server::TurnEvent& event) { return std::vector{event.data}; };
  const server::Response response = server::stream_of(log, {}, whole);
  for (int piece = 0; piece < 1000; ++piece) log->add({.text = std::string(1000, 'x')});
  log->finish({});
  std::size_t total = 0;
  for (bool is_over = false; !is_over;) {
    std::string out;
    is_over = response.feed->read(out);
    CHECK(out.size() < 20'000);
    total += out.size();
  }
  CHECK(total > 1'000'000);
}

TEST_CASE("nothing follows the final event, and a reader that has left is not woken") {
  const auto log = std::make_shared<server::EventLog>("t", "s");
  int wakes = 0;
  std::string out;
  const server::Response staying = server::stream_of(log, {}, type_alone);
  for (const server::Response& response : {staying, server::stream_of(log, {}, type_alone)}) {
    CHECK(!response.feed->read(out));
    response.feed->wait([&] { ++wakes; });
  }
  log->finish({});
  log->add({.text = "late"});
  log->finish({});
  CHECK(wakes == 1);
  CHECK(log->read(0).size() == 2);
}

TEST_CASE("an id of another log of the turn starts the stream afresh") {
  const auto log = std::make_shared<server::EventLog>("t", "s");
  std::string out;
  server::stream_of(log, {.headers = {{"last-event-id", "abc-1"}}}, type_alone).feed->read(out);
  CHECK(contains(out, "started"));
}

}  // namespace tine::test
