// Plays back what granite-3.3-2b wrote under llama.cpp, byte for byte, from tests/fixtures/granite.

#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "tests/cli/terminal.hpp"

namespace tine::test {
namespace {

struct GraniteUser : Terminal {
  /// A recording has the request, and each agent's replies in order: the main agent's under "", an
  /// executor's under its demand's query or lease. The last one is repeated.
  Json play(const std::string& name, const Words& flags) const {
    const Json recording = Json::parse(read_file(TINE_ROOT "/tests/fixtures/granite/" + name));
    std::mutex mutex;
    std::map<std::string, std::size_t> played;
    const Rig rig([&](const MockRequest& request) {
      const auto messages = request.history.messages();
      const Json& demand = *fact_in(*messages.front(), demand_tag);
      const std::string agent = text_member(demand, demand.contains("query") ? "query" : "lease");
      const std::scoped_lock lock(mutex);
      const Json& replies = recording.at("replies").at(agent);
      return says(replies.at(std::min(played[agent]++, replies.size() - 1)));
    });
    Words words{"ask",        recording.at("request"), "--provider", "llama.cpp",
                "--base-url", rig.server().base_url(), "--set",      "memory.curate=false"};
    words.insert(words.end(), flags.begin(), flags.end());
    const Json result = json(words);
    for (const MockRequest& request : rig.requests()) {
      CHECK(contains(request.body, "response_format"));
      CHECK(request.prefix == rig.requests().front().prefix);
    }
    return result;
  }

  Json shop(const std::string& name) const {
    const std::string shops = TINE_ROOT "/examples/catalog/";
    return play(name, {"--catalog", shops + "amazon.csv", "--catalog", shops + "walmart.csv"});
  }
};

Words ids_in(const Json& result) {
  Words ids;
  for (const Json& item : result.at("items")) ids.push_back(item.at("id"));
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

TEST_CASE_FIXTURE(GraniteUser, "granite plans an open request, with its budget, from Chinese") {
  const Json result = shop("backpack.json");
  CHECK(result.at("status") == "answered");
  CHECK(ids_in(result) == Words{"amazon:9", "walmart:8", "walmart:9"});
}

TEST_CASE_FIXTURE(GraniteUser, "of granite's two demands, the one that finds nothing is reported") {
  const Json result = shop("bottle.json");
  CHECK(ids_in(result) == Words{"amazon:6", "walmart:6"});
  CHECK(contains(result.at("text").get<std::string>(), "Not found: glass water bottle."));
}

TEST_CASE_FIXTURE(GraniteUser, "granite gives a price to the wrong shop, is told, and mends it") {
  const Json result = shop("wrong_shop.json");
  CHECK(ids_in(result) == Words{"amazon:12", "amazon:4", "walmart:4"});
  CHECK(contains(result.at("text").get<std::string>(), "priced at $84 on Amazon"));
}

TEST_CASE_FIXTURE(GraniteUser, "granite's executors return typed results from documents") {
  const Json result = play("leases.json", {"--app", TINE_ROOT "/examples/leases/agent.yaml"});
  CHECK(result.at("forks").at(1).at("result").at("notice_days") == 30);
  CHECK(result.at("output").contains("lease"));
}

TEST_CASE_FIXTURE(GraniteUser, "a plan that granite keeps breaking is never shown as the answer") {
  const Json result = shop("broken_plan.json");
  CHECK(result.at("status") == "failed");
  CHECK(result.at("error").at("code") == "rejected");
  CHECK(!contains(result.at("text").get<std::string>(), "parallel_dispatch"));
}

}  // namespace tine::test
