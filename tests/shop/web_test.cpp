#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/shop/shop_rig.hpp"
#include "tests/support/raw_server.hpp"

namespace tine::test {
namespace {

struct Web {
  TurnResult ask(const std::string& text,
                 std::shared_ptr<const Provider> model = shop::rules_provider()) {
    shop::Options options = two_shops(folder);
    options.web = {provider, fmt::format("http://127.0.0.1:{}", server.port()), "secret-key"};
    return Runtime(shop::application(options),
                   {.provider = std::move(model), .data_dir = folder.path()})
        .run({text});
  }

  void serve(Peer& peer) {
    const std::string request = peer.read_request();
    const std::scoped_lock lock(mutex);
    requests.push_back(request);
    peer.write(fmt::format("HTTP/1.1 {} x\r\nContent-Length: {}\r\n\r\n{}", status.load(),
                           body.size(), body));
  }

  std::vector<std::string> received() {
    const std::scoped_lock lock(mutex);
    return requests;
  }

  std::string provider = "searxng";
  std::atomic<int> status = 200;
  const std::string body =
      R"({"results": [{"title": "Aurel AH-900 headphones review", "url": "https://example.org/ah900"},
      {"title": "Aurel AH-800 headphones", "url": "https://example.org/ah800"}, {"title": "Aurel AH-900", "url": "javascript:go"}]})";
  std::mutex mutex;
  std::vector<std::string> requests;
  ScratchFolder folder;
  RawServer server{[this](Peer& peer) { serve(peer); }};
};

}  // namespace

TEST_CASE_FIXTURE(
    Web, "only the executor that found nothing searches the web, and its find is labelled") {
  std::string sent = "GET /search?q=Aurel%20AH-900&format=json ";
  SUBCASE("SearXNG") {}
  SUBCASE("Tavily") {
    provider = "tavily";
    sent = "Authorization: Bearer secret-key";
  }
  const TurnResult result = ask("compare the Aurel AH-500 and the Aurel AH-900");
  REQUIRE(received().size() == 1);
  CHECK(contains(received()[0], sent));
  CHECK(contains(received()[0], "secret-key") == (provider == "tavily"));
  CHECK(contains(result.answer.text, "Aurel AH-900: https://example.org/ah900 (from the web)."));
  REQUIRE(result.answer.items->size() == 3);
  CHECK(result.answer.items->back().at("source") == "web");
  CHECK(result.answer.items->back().at("price").is_null());
  CHECK_FALSE(contains(read_file(result.trace), "secret-key"));
}

TEST_CASE_FIXTURE(Web, "an empty web and a failed one are different answers") {
  CHECK(ask("find the Aurel AH-100").answer.text ==
        "Not found: Aurel AH-100.\nNothing reliable was found on the web either.");
  status = 403;
  const TurnResult failed = ask("find the Aurel AH-100");
  CHECK(failed.answer.text == "Not found: Aurel AH-100.\nThe web could not be searched.");
  CHECK(contains(read_file(failed.trace), "search.formats"));
}

TEST_CASE_FIXTURE(Web, "a budget neither hides a page nor sends an executor to the web") {
  CHECK(contains(ask("find the Aurel AH-500 under $20").answer.text, "within that price"));
  CHECK(received().empty());
  CHECK(contains(ask("find the Aurel AH-900 under $20").answer.text, "(from the web)"));
}

TEST_CASE_FIXTURE(Web, "a model cannot reach the web before, or despite, the catalogue") {
  Json demand{{"task", "x"}, {"target_name", "Aurel AH-500"}};
  SUBCASE("a product that is there") {}
  SUBCASE("an open request") {
    demand = {{"task", "x"}};
  }
  const TurnResult result = ask(
      "go", scripted_provider([&](const History& history) {
        if (task_of({.history = history}).empty())
          return (history.size() == 1 ? calls("parallel_dispatch", {{"demands", {demand}}})
                                      : says("done"))
              .message;
        return (history.size() < 7
                    ? calls(history.size() == 3 ? "item_search" : "web_search", {{"query", "x"}})
                    : says("done"))
            .message;
      }));
  CHECK(received().empty());
  CHECK(contains(read_file(result.trace), demand.contains("target_name")
                                              ? "The catalogue has this product"
                                              : "only for a named product"));
}

}  // namespace tine::test
