#include <condition_variable>
#include <fstream>
#include <future>
#include <latch>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "protocols/tags.hpp"
#include "shop/import/catalog_store.hpp"
#include "shop/rules/rules.hpp"
#include "tests/shop/shop_rig.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

using shop::ProductQuery;
using Search = decltype(shop::ProductSource::search);

/// Like a real shop's search, it gives much that was not asked for.
Json nimbo_offers() {
  return Json::parse(R"([
    {"sku": "a5", "name": "Aurel AH 500 Headphones", "price": "$159.00", "shipping": {"DE": 6.5}},
    {"sku": "a4", "name": "Aurel AH-400 Headphones", "price": 89},
    {"sku": "case", "name": "Case for Aurel AH-500", "price": 9},
    {"sku": "plastic", "name": "Yunlo Plastic Water Bottle", "price": 4},
    {"sku": "steel", "name": "Orrick Steel Water Bottle", "price": 15, "weight": "500 g"},
    {"sku": "dear", "name": "Mirabel Titanium Water Bottle", "price": "1,299.00"}])");
}

Search sends(const Json& offers) {
  return [offers](const ProductQuery&, const ToolReply& reply) { reply.send(offers); };
}

struct Live {
  Live() { options.sources = {{.platform = "nimbo", .search = sends(nimbo_offers())}}; }

  shop::ProductSource& nimbo() { return options.sources.front(); }

  Runtime& restart() {
    runtime.reset();
    return runtime.emplace(shop::application(options),
                           RuntimeOptions{.provider = model, .data_dir = folder.path() / "data"});
  }

  TurnResult ask(const std::string& text) {
    return (runtime ? *runtime : restart()).run({text, "s"});
  }

  ScratchFolder folder;
  shop::Options options = two_shops(folder);
  std::shared_ptr<const Provider> model = shop::rules_provider();
  std::optional<Runtime> runtime;
};

}  // namespace

TEST_CASE_FIXTURE(Live, "a source's offers are matched, and compared with the catalogue's") {
  const TurnResult result = ask("compare prices for the Aurel AH-500 headphones");
  CHECK(result.answer.status == TurnStatus::answered);
  CHECK(result.answer.text ==
        "Aurel AH-500 headphones: $159.00 at nimbo, $169.10 at south, $179.99 at north (you save "
        "$20.99).");
  CHECK(result.answer.items->at(0).at("source") == "live");
  CHECK(result.answer.items->at(1).at("source") == "catalog");
  CHECK(ids_of(ask("find the Aurel AH-500 on nimbo")) == Json{"nimbo:a5"});
  CHECK(ask("find the Aurel AH-900").answer.status == TurnStatus::not_found);
  CHECK_FALSE(replay_trace(result.trace).divergence);
}

TEST_CASE_FIXTURE(Live, "constraints hold for a source that ignores them") {
  options.catalogs.clear();
  CHECK(ids_of(ask("cheapest water bottle")) == Json{"nimbo:plastic", "nimbo:steel", "nimbo:dear"});
  CHECK(ids_of(ask("no plastic, under $100")) == Json{"nimbo:steel"});
}

TEST_CASE_FIXTURE(Live, "a source is told what is wanted and by whom") {
  std::vector<ProductQuery> queries;
  options.data_dir = folder.path();
  shop::store_rates(folder.path(), {{"USD", "EUR", "2", "2026-01-02"}});
  nimbo().currency = "eur";
  nimbo().search = [&](const ProductQuery& query, const ToolReply& reply) {
    queries.push_back(query);
    reply.send(nimbo_offers());
  };
  const auto before = std::chrono::steady_clock::now();
  const TurnResult result = restart().run({.text = "cheapest steel water bottle under $40",
                                           .session = "s",
                                           .user = "ann",
                                           .credentials = {{"key", "secret-key"}}});
  REQUIRE(queries.size() == 1);
  CHECK(queries[0].text == "steel water bottle");
  CHECK(queries[0].category == "water bottle");
  CHECK(queries[0].max_price == 20);
  CHECK(queries[0].cheapest_first);
  CHECK(queries[0].user == "ann");
  CHECK(queries[0].session == "s");
  CHECK(queries[0].credentials.at("key") == "secret-key");
  CHECK(queries[0].deadline > before);
  CHECK(queries[0].stop.stop_requested());
  CHECK(contains(result.answer.text, "€15.00 (about $30.00) at nimbo"));

  runtime->run({"find toner for Inkly LP-4570 under $40"});
  REQUIRE(queries.size() == 2);
  CHECK(queries[1].text == "Inkly LP-4570 toner");
  CHECK_FALSE(queries[1].max_price);
}

TEST_CASE_FIXTURE(Live,
                  "follow-ups need neither the source nor a catalogue, also after a restart") {
  options.catalogs.clear();
  options.data_dir = folder.path();
  folder.write("shipping.yaml", "version: 1\nrules: [{to: US, currency: USD, per_kg: 6}]\n");
  REQUIRE(ids_of(ask("cheapest water bottle")).at(1) == "nimbo:steel");
  nimbo().search = [](const ProductQuery&, const ToolReply&) { FAIL_CHECK("it was asked again"); };
  restart();
  CHECK(ids_of(ask("the second one")) == Json{"nimbo:steel"});
  CHECK(contains(ask("how much is shipping for the second one to the US").answer.text,
                 "$18.00 at nimbo (estimated)"));
}

TEST_CASE_FIXTURE(Live, "a live offer's own fee counts towards its landed cost") {
  CHECK(contains(ask("find the Aurel AH-500 shipped to Germany").answer.text,
                 "$165.50 at nimbo before any duty"));
}

TEST_CASE_FIXTURE(Live, "a live offer is known only to the session that found it") {
  model = scripted_provider([](const History& history) {
    const Message& last = history.back();
    if (last.tool == "price_compare") {
      return calls("shopping_summary", {{"text", "This."}, {"item_ids", {"nimbo:a5"}}}).message;
    }
    if (words_after_tags(last.content) != "compare them")
      return shop::rules::reply(*shop::load_lexicon(), history);
    return calls("price_compare", {{"item_ids", {"north:1", "nimbo:a5"}}}).message;
  });
  ask("find the Aurel AH-500");
  const TurnResult own = ask("compare them");
  CHECK(ids_of(own) == Json{"nimbo:a5"});
  CHECK(contains(read_file(own.trace), R"(\"saving\":20.99)"));
  const TurnResult other = runtime->run({.text = "compare them", .user = "bob"});
  CHECK(ids_of(other).empty());
  CHECK(contains(read_file(other.trace), "there is no item nimbo:a5"));
}

TEST_CASE_FIXTURE(Live, "searches that overlap each get their own user's offers") {
  constexpr int users = 16;
  std::vector<std::pair<std::string, ToolReply>> held;
  std::latch all_asked(users);
  nimbo().search = [&](const ProductQuery& query, const ToolReply& reply) {
    held.emplace_back(query.user, reply);
    all_asked.count_down();
  };
  nimbo().timeout_s = 600;
  restart();
  std::vector<Turn> turns;
  turns.reserve(users);
  for (int user = 1; user <= users; ++user)
    turns.push_back(runtime->start({.text = "find the Korvo K2", .user = std::to_string(user)}));
  all_asked.wait();
  CHECK(ids_of(ask("find the Korvo K2 on north")) == Json{"north:4"});
  for (const auto& [user, reply] : held)
    reply.send({{{"id", "k"}, {"title", "Korvo K2 Keyboard"}, {"price", user}}});
  for (int user = 1; user <= users; ++user)
    CHECK(turns[user - 1].wait().answer.items->at(0).at("price") == user);
}

TEST_CASE_FIXTURE(Live, "a source that fails could not be searched, and the other shops stand") {
  std::string why = "the search failed";
  std::vector<ToolReply> kept;
  SUBCASE("it reports an error") {
    nimbo().search = [](auto&, auto& reply) { reply.fail({ErrorCode::rate_limited, "slow down"}); };
  }
  SUBCASE("it throws") {
    nimbo().search = [](auto&, auto&) { throw std::runtime_error("no route"); };
  }
  SUBCASE("it drops the reply") {
    nimbo().search = [](auto&, auto&) {};
  }
  SUBCASE("it sends no array") {
    nimbo().search = sends({{"error", "down"}});
  }
  SUBCASE("it sends no offer") {
    nimbo().search = sends({1, nullptr, {{"error", "down"}}});
  }
  SUBCASE("it sends something nested without end") {
    nimbo().search = [](auto&, auto& reply) {
      constexpr int depth = 100'000;
      reply.send(Json::parse(R"([{"title": "Korvo K2", "size": )" + std::string(depth, '[') +
                             std::string(depth, ']') + "}]"));
    };
  }
  SUBCASE("it never answers") {
    why = "timed out";
    nimbo().timeout_s = 0.01;
    nimbo().search = [&](auto&, auto& reply) { kept.push_back(reply); };
  }
  const TurnResult found = ask("find the Korvo K2");
  CHECK(found.answer.status == TurnStatus::partial);
  CHECK(found.answer.text ==
        "Korvo K2: $84.00 at north.\nCould not check: Korvo K2 on nimbo (" + why + ").");

  const TurnResult missing = ask("find the Korvo K9");
  CHECK(missing.answer.status == TurnStatus::partial);
  CHECK(missing.answer.text ==
        "Not found: Korvo K9 in the other shops.\nCould not check: Korvo K9 on nimbo (" + why +
            ").");

  const TurnResult open = ask("find a water bottle");
  CHECK(ids_of(open).size() == 2);
  CHECK(open.answer.text.ends_with(".\nCould not check: water bottle on nimbo (" + why + ")."));
  CHECK_FALSE(contains(open.answer.text, "Not found"));

  const TurnResult alone = ask("find the Korvo K2 on nimbo");
  CHECK(alone.answer.status == TurnStatus::failed);
  CHECK(alone.forks.at(0).finding.error->message.starts_with("could not search nimbo: "));
  CHECK_FALSE(replay_trace(alone.trace).divergence);
  runtime.reset();
  for (const ToolReply& reply : kept) reply.send(nimbo_offers());
}

TEST_CASE_FIXTURE(Live, "a source that blocks holds up no other") {
  std::latch released(1);
  nimbo().timeout_s = 600;
  options.sources.push_back(
      {.platform = "stuck", .search = [&](auto&, auto&) { released.wait(); }, .timeout_s = 0.01});
  options.matching_threads = 1;
  for (int turn = 0; turn < 3; ++turn) {
    const TurnResult result = ask("find the Aurel AH-500");
    CHECK(ids_of(result).at(0) == "nimbo:a5");
    CHECK(result.answer.text.ends_with("on stuck (timed out)."));
  }
  released.count_down();
  runtime.reset();
}

TEST_CASE_FIXTURE(Live, "a model cannot pass off a failed source as not found") {
  nimbo().search = [](auto&, auto&) {};
  bool dispatches_it = false;
  SUBCASE("the main agent searches") {}
  SUBCASE("an executor searches, and then again in another shop") {
    dispatches_it = true;
  }
  model = scripted_provider([&](const History& history) {
    const bool is_executor = !task_of({.history = history}).empty();
    if (!is_executor && dispatches_it)
      return calls("parallel_dispatch",
                   {{"demands", {{{"task", "look"}, {"expected_category", "lamp"}}}}})
          .message;
    if (history.size() > 3) return says(R"({"status": "not_found"})").message;
    return calls("item_search",
                 {{"query", "lamp"}, {"platform", history.size() == 1 ? "nimbo" : "north"}})
        .message;
  });
  const TurnResult result = ask("lamp");
  CHECK(result.answer.status == TurnStatus::partial);
  CHECK(result.answer.text ==
        "Not found: lamp in the other shops.\nCould not check: lamp on nimbo (the search failed).");
}

TEST_CASE_FIXTURE(Live, "a model learns of the platform, and its prices are checked") {
  std::string claim = "It is $159.00 at nimbo, and $6.50 to send.";
  model = scripted_provider([&](const History& history) {
    if (history.back().role == Role::tool)
      return calls("shopping_summary", {{"text", claim}, {"item_ids", {"nimbo:a5"}}}).message;
    CHECK(read_tag(history.back().content, "platforms").value() == Json{"nimbo", "north", "south"});
    return calls("item_search", {{"query", "x"}, {"target_name", "Aurel AH-500"}}).message;
  });
  CHECK(ask("go").answer.text == claim);
  claim = "It is $149.00 at nimbo.";
  CHECK_FALSE(contains(ask("go").answer.text, "149"));
}

TEST_CASE_FIXTURE(Live, "cancelling a turn or destroying the runtime stops a source") {
  std::promise<void> asked;
  std::promise<void> stopped;
  nimbo().timeout_s = 600;
  nimbo().search = [&](const ProductQuery& query, const ToolReply&) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    asked.set_value();
    std::condition_variable_any().wait(lock, query.stop, [] { return false; });
    stopped.set_value();
  };
  const Turn turn = restart().start({"find the Korvo K2"});
  asked.get_future().wait();
  SUBCASE("cancel") {
    turn.cancel();
  }
  SUBCASE("destroy") {
    runtime.reset();
  }
  stopped.get_future().wait();
  CHECK(turn.wait().error->code == ErrorCode::cancelled);
  runtime.reset();
}

TEST_CASE_FIXTURE(Live, "a resumed turn asks a source again only if its answer was not recorded") {
  int calls_made = 0;
  nimbo().search = [&](auto&, auto& reply) {
    ++calls_made;
    reply.send(nimbo_offers());
  };
  const TurnResult whole = ask("find the Aurel AH-500");
  const std::string trace = read_file(whole.trace);
  const std::size_t answered = trace.find(R"("is":"tool_finished")", trace.find("searched_live"));
  REQUIRE(answered != std::string::npos);
  for (const bool was_recorded : {false, true}) {
    runtime.reset();
    const std::size_t end = was_recorded ? trace.find('\n', answered) : trace.rfind('\n', answered);
    std::ofstream(whole.trace) << trace.substr(0, end + 1);
    calls_made = 0;
    CHECK(restart().resume("s").value().wait().answer.text == whole.answer.text);
    CHECK(calls_made == (was_recorded ? 0 : 1));
    CHECK(ids_of(ask("the first one")) == Json{"nimbo:a5"});
  }
}

TEST_CASE_FIXTURE(Live, "a reply is bounded, and its bad offers cost only themselves") {
  Json offers{{{"id", "big"}, {"title", "Korvo K2"}, {"description", std::string(70'000, 'x')}},
              "junk",
              {{"id", "north:4"}, {"platform", "north"}, {"title", "Korvo K2"}, {"price", 1}}};
  while (offers.size() < 200) offers.push_back({{"id", offers.size()}, {"title", "Lamp"}});
  offers.push_back({{"id", "late"}, {"title", "Korvo K2"}, {"price", 2}});
  nimbo().search = sends(offers);
  std::vector<std::string> lines;
  options.log = [&](LogLevel, std::string_view line) { lines.emplace_back(line); };
  CHECK(ids_of(ask("find the Korvo K2")) == Json{"nimbo:north:4", "north:4"});
  CHECK(lines.back() == "nimbo: 2 of its offers skipped; offer 1: not a whole JSON object");
}

TEST_CASE_FIXTURE(Live, "an offer with no id keeps one id wherever it stands in a reply") {
  Json offers{{{"title", "Korvo K7"}, {"price", 70}}, {{"title", "Korvo K8"}, {"price", 80}}};
  nimbo().search = [&](auto&, auto& reply) { reply.send(offers); };
  const Json first = ids_of(ask("find the Korvo K7"));
  REQUIRE(first.size() == 1);
  std::swap(offers[0], offers[1]);
  CHECK(ids_of(ask("find the Korvo K7")) == first);
  CHECK(ids_of(ask("find the Korvo K8")) != first);
}

TEST_CASE_FIXTURE(Live, "a live offer takes the place of the catalogue's with its id") {
  nimbo() = {.platform = "north",
             .search = sends({{{"id", 4}, {"title", "Korvo K2 Keyboard"}, {"price", 99}}})};
  CHECK(ask("find the Korvo K2").answer.text == "Korvo K2: $99.00 at north.");
  CHECK(ids_of(ask("find the Aurel AH-400")) == Json{"north:2"});
  CHECK(ask("find the Korvo K2 under $90").answer.status == TurnStatus::not_found);
}

TEST_CASE_FIXTURE(Live, "a credential in a source's error reaches neither trace nor log") {
  nimbo().search = [](const ProductQuery& query, auto&) {
    throw std::runtime_error(std::string(280, '.') + query.credentials.at("key"));
  };
  std::string logged;
  options.log = [&](LogLevel, std::string_view line) { logged += line; };
  const TurnResult result = restart().run(
      {.text = "find the Korvo K2", .credentials = {{"key", "secret-" + std::string(40, 'k')}}});
  CHECK(contains(logged, "could not search nimbo"));
  CHECK_FALSE(contains(logged + read_file(result.trace), "secret-"));
}

TEST_CASE_FIXTURE(Live, "a source that is not valid is refused by name") {
  std::string expected;
  SUBCASE("no function") {
    nimbo().search = nullptr;
    expected = "the source nimbo needs `search`";
  }
  SUBCASE("twice") {
    options.sources.push_back({.platform = "Nimbo", .search = sends(nimbo_offers())});
    expected = "the platform Nimbo is already taken";
  }
  SUBCASE("a colon") {
    nimbo().platform = "a:b";
    expected = "no colon";
  }
  SUBCASE("no time") {
    nimbo().timeout_s = 0;
    expected = "nimbo.timeout_s";
  }
  SUBCASE("no thread") {
    nimbo().threads = 0;
    expected = "nimbo.threads";
  }
  CHECK(contains(thrown_by([&] { shop::application(options); }), expected));
}

}  // namespace tine::test
