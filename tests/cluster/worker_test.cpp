#include "tine/worker.hpp"

#include <atomic>
#include <latch>
#include <list>
#include <semaphore>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "actors/remote/identity.hpp"
#include "tests/support/rig.hpp"
#include "tests/support/shell.hpp"
#include "tine/replay.hpp"

namespace tine::test {
namespace {

/// A runtime and its workers. Each has a model server and a tool that say where they ran.
struct Cluster {
  struct Node {
    Node(const Cluster& cluster, const std::string& place, Script script)
        : rig(std::move(script)), application(cluster.application) {
      rig.store.clear();
      rig.limits = cluster.home.limits;
      application.tools[0].run = [place](const Json&, const ToolContext&) { return Json(place); };
    }

    Rig rig;
    Application application;
    WorkerOptions options;
    std::optional<Worker> worker;
  };

  Cluster() {
    application.tools[0].run = [](const Json&, const ToolContext&) { return Json("home"); };
  }

  /// Reports what its tool said.
  static MockReply reporting(const MockRequest& request) {
    if (request.history.back().role == Role::user) return diligent_executor(request);
    return says(request.history.back().content);
  }

  Runtime& runtime() {
    RuntimeOptions options = home.options();
    options.cluster = tls;
    options.cluster.listen = "127.0.0.1:0";
    options.approve = [](const auto&, const auto&, const auto&, const auto& decide) {
      decide(true);
    };
    return runtime_ ? *runtime_ : runtime_.emplace(application, options);
  }

  Node& node(const std::string& place, Script script = reporting) {
    Node& added = nodes.emplace_back(*this, place, std::move(script));
    added.options.join = {"127.0.0.1:" + std::to_string(runtime().cluster_port())};
    return added;
  }

  Node& join(Node& node) {
    node.options.on_joined = [this](const std::string&) { joined.release(); };
    RuntimeOptions options = node.rig.options();
    options.cluster = tls;
    node.worker.emplace(node.application, options, node.options);
    joined.acquire();
    return node;
  }

  static std::string refusal_of(const Node& node) {
    return thrown_by([&] { Worker(node.application, node.rig.options(), node.options).wait({}); });
  }

  /// Each fork's result. The trace must replay on its own.
  std::multiset<std::string> places(const TurnResult& result) const {
    std::istringstream trace(home.trace(result.session));
    const Replay replayed = replay_trace(trace);
    CHECK_FALSE(replayed.divergence);
    CHECK(replayed.turns.at(0).forks.size() == result.forks.size());
    std::multiset<std::string> found;
    for (const Fork& fork : result.forks) {
      found.insert(fork.finding.error ? std::string(to_string(fork.finding.error->code))
                                      : fork.finding.result->get<std::string>());
    }
    return found;
  }

  Application application = librarian();
  std::vector<std::string> tasks{"a"};
  Script executor = reporting;
  Rig home{[this](const MockRequest& request) { return forking(tasks, executor)(request); }};
  ClusterOptions tls;
  std::counting_semaphore<> joined{0};
  std::list<Node> nodes;

 private:
  std::optional<Runtime> runtime_;
};

using Places = std::multiset<std::string>;

}  // namespace

TEST_CASE_FIXTURE(Cluster,
                  "executors go to the least loaded worker, and stay home once all are full") {
  tasks = {"a", "b", "c", "d", "e", "f", "g"};
  SUBCASE("with fresh forks") {}
  SUBCASE("with inherited history, a brief and a check") {
    application.fork_mode = ForkMode::inherit;
    application.brief = [](const Json&) { return Json{{"hint", std::string(100, 'x')}}; };
    application.check_result = [](const Json&, const History& history) {
      return Finding{.result = Value(history.back().content)};
    };
  }
  Node& small = node("small");
  Node& large = node("large");
  small.options.executors = 2;
  large.options.executors = 4;
  join(small);
  join(large);
  const TurnResult result = runtime().run({"go"});
  const Places found = places(result);
  CHECK(found.count(R"("small")") == 2);
  CHECK(found.count(R"("large")") == 4);
  CHECK(found.count(R"("home")") == 1);
  CHECK(result.usage.model_calls == 16);
  CHECK(large.rig.requests().size() == 8);
  CHECK(large.rig.requests()[0].prefix == home.requests()[0].prefix);
  CHECK(runtime().workers() == 2);
  CHECK(runtime().live_actors() == 0);
}

TEST_CASE_FIXTURE(Cluster, "a worker that differs is refused, with the difference named") {
  application.data_version = [] { return "catalogue 1"; };
  Node& other = node("other");
  std::string difference;
  SUBCASE("prefix") {
    other.application.prompt = "You look things down.";
    difference = "the prefix, at byte 16 of its prompt, differs";
  }
  SUBCASE("tool") {
    other.application.tools[0].description = "Finds two.";
    difference = "tools.lookup.description differs: the runtime has Finds a page., and the worker";
  }
  SUBCASE("limit") {
    other.rig.limits.executor_steps = 9;
    difference = "settings.limits.executor_steps differs: the runtime has 6, and the worker 9";
  }
  SUBCASE("data") {
    other.application.data_version = [] { return "catalogue 2"; };
    difference = "the runtime has catalogue 1, and the worker catalogue 2";
  }
  const std::string refusal = refusal_of(other);
  CAPTURE(refusal);
  CHECK(contains(refusal, difference));
  CHECK(runtime().workers() == 0);
}

TEST_CASE("another protocol is named before anything else is read") {
  CHECK(remote::difference({{"protocol", 1}}, {{"protocol", 2}}) ==
        "the protocol version differs: the runtime has 1, and the worker 2");
}

TEST_CASE_FIXTURE(Cluster, "a worker whose data has changed since it joined runs nothing") {
  std::atomic<int> version = 1;
  application.data_version = [] { return "1"; };
  Node& other = node("other");
  other.application.data_version = [&] { return std::to_string(version); };
  join(other);
  version = 2;
  CHECK(places(runtime().run({"go"})) == Places{R"("home")"});
  other.worker.reset();
}

TEST_CASE_FIXTURE(Cluster, "what a worker cannot or may not do stays local") {
  TurnRequest request{"go"};
  std::vector<std::string> lacks;
  SUBCASE("a tool that it lacks") {
    lacks = {"lookup"};
  }
  SUBCASE("a tool that needs approval") {
    application.tools[0].needs_approval = true;
  }
  SUBCASE("a tool with a limit") {
    application.tools[0].limits.concurrency = 1;
  }
  SUBCASE("credentials") {
    request.credentials = {{"key", "0123456789"}};
  }
  Node& other = node("other");
  other.options.lacks = lacks;
  join(other);
  CHECK(places(runtime().run(request)) == Places{R"("home")"});
}

TEST_CASE_FIXTURE(Cluster, "an executor that forks and its children all work on workers") {
  home.limits.depth = 2;
  executor = [](const MockRequest& request) {
    const bool forks = task_of(request) == "a" && request.history.size() == 1;
    return forks ? dispatches({"inner"}) : reporting(request);
  };
  join(node("other", executor));
  CHECK(contains(*places(runtime().run({"go"})).begin(), "other"));
  CHECK(home.requests().size() == 2);
}

TEST_CASE_FIXTURE(Cluster, "when a worker dies, its executor goes on from its last step") {
  std::latch stuck(1);
  Node& first = join(node("first", [&](const MockRequest& request) {
    if (request.history.size() == 1) return reporting(request);
    stuck.count_down();
    return stalls();
  }));
  const Turn turn = runtime().start({"go"});
  stuck.wait();
  const Rig* next = &home;
  SUBCASE("at home") {}
  SUBCASE("on another") {
    next = &join(node("second")).rig;
  }
  first.worker.reset();
  CHECK(places(turn.wait()) == Places{R"("first")"});
  CHECK(next->requests().size() == (next == &home ? 3 : 1));
}

TEST_CASE_FIXTURE(Cluster, "an unsafe tool waits for the owner's record, and never runs twice") {
  application.tools[0].read_only = false;
  std::latch running(1);
  std::string recorded;
  Node& first = node("first");
  first.application.tools[0].run = nullptr;
  std::optional<ToolReply> unanswered;
  first.application.tools[0].run_async = [&](const Json&, const ToolContext& context,
                                             ToolReply reply) {
    recorded = home.trace(context.session);
    unanswered = std::move(reply);
    running.count_down();
  };
  join(first);
  const Turn turn = runtime().start({"go"});
  running.wait();
  CHECK(contains(recorded, R"("is":"run_tool")"));
  join(node("second"));
  first.worker.reset();
  CHECK(contains(*places(turn.wait()).begin(), "Outcome unknown"));
}

TEST_CASE_FIXTURE(Cluster, "a worker whose model server fails it gives its executors back") {
  join(node("other", [](const MockRequest&) { return fails(401); }));
  CHECK(places(runtime().run({"go"})) == Places{R"("home")"});
}

TEST_CASE_FIXTURE(Cluster, "over TLS, one connection's failure costs no other worker its own") {
  const std::string pem = home.folder().path() / "node.pem";
  run_in_shell("openssl 2>/dev/null req -x509 -newkey ed25519 -nodes -subj /CN=node -keyout '" +
               pem + "' -out '" + pem + "'");
  tls = {.certificate = pem, .key = pem, .ca_file = pem};
  join(node("steady"));
  RuntimeOptions stranger = home.options();
  stranger.provider = http_provider(
      {.base_url = "http://" + nodes.front().options.join[0], .http = {.retries = 0}});
  CHECK(Runtime(application, stranger).run({"Is this HTTP?"}).error);
  CHECK(places(runtime().run({"go"})) == Places{R"("steady")"});
  CHECK_FALSE(joined.try_acquire());
}

TEST_CASE_FIXTURE(Cluster, "a cancel reaches a worker's tool") {
  std::latch running(1);
  std::latch stopped(1);
  Node& other = node("other");
  other.application.tools[0].run = [&](const Json&, const ToolContext& context) {
    const std::stop_callback on_stop(context.stop, [&] { stopped.count_down(); });
    running.count_down();
    stopped.wait();
    return Json();
  };
  join(other);
  const Turn turn = runtime().start({"go"});
  running.wait();
  turn.cancel();
  CHECK(turn.wait().error->code == ErrorCode::cancelled);
  stopped.wait();
  other.worker.reset();
}

TEST_CASE_FIXTURE(Cluster, "the turn's budget holds on workers") {
  tasks = {"a", "b", "c", "d", "e", "f"};
  application.prompt = std::string(4000, 'x');
  home.limits.turn_tokens = 5000;
  const Node& other = join(node("other"));
  const TurnResult result = runtime().run({"go"});
  CHECK(places(result).count("budget") > 0);
  CHECK_FALSE(other.rig.requests().empty());
  CHECK(result.usage.input_tokens <= 5000);
}

TEST_CASE_FIXTURE(Cluster, "workers' calls pass the runtime's admission, and not their own") {
  tasks = {"a", "b", "c"};
  // Room for the main agent's call and two more, and no queue for the rest.
  home.provider.admission = {.requests_per_minute = 2.5, .burst_s = 60, .queued_calls = 0};
  home.provider.cache.wait_s = 0;
  const Node& first = join(node("first"));
  const Node& second = join(node("second"));
  CHECK(places(runtime().run({"go"})).count("overloaded") >= 2);
  CHECK(first.rig.requests().size() + second.rig.requests().size() == 2);
}

TEST_CASE_FIXTURE(Cluster,
                  "an address that is not loopback needs certificates, which are checked") {
  RuntimeOptions options = home.options();
  const auto error = [&] {
    return thrown_by([&] { const Runtime refused(application, options); });
  };
  options.cluster.listen = "0.0.0.0:0";
  CHECK(contains(error(), "needs mutual TLS"));
  options.cluster.certificate = home.folder().write("node.pem", "no certificate");
  CHECK(contains(error(), "cluster.certificate must name"));
  options.cluster = {.listen = "7000"};
  CHECK(contains(error(), "must be HOST:PORT"));
  options.cluster.listen = "127.0.0.1:" + std::to_string(runtime().cluster_port());
  CHECK(contains(error(), "it is taken"));
}

}  // namespace tine::test
