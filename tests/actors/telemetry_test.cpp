#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "tests/actors/payments.hpp"
#include "tests/support/raw_server.hpp"
#include "trace/otlp.hpp"

namespace tine::test {
namespace {

constexpr std::string_view callers_trace = "4bf92f3577b34da6a3ce929d0e0e4736";
constexpr std::string_view callers_context =
    "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

/// A collector, beside an agent that exports to it.
struct Collected : Payments {
  void serve(Peer& peer) {
    for (std::string request; !(request = peer.read_request()).empty();) {
      const int status = status_for(request);
      if (status == 0) continue;
      if (status == 200) {
        const Json body = Json::parse(request.substr(request.find("\r\n\r\n")));
        for (const Json& span : body["resourceSpans"][0]["scopeSpans"][0]["spans"])
          spans.push_back(span);
      }
      peer.write("HTTP/1.1 " + std::to_string(status) + " X\r\nContent-Length: 2\r\n\r\n{}");
    }
  }

  std::unique_ptr<Runtime> exporting() {
    RuntimeOptions made = options();
    made.telemetry = telemetry;
    made.telemetry.endpoint = "http://127.0.0.1:" + std::to_string(collector.port());
    made.log = [this](LogLevel, std::string_view line) { log.append(line) += '\n'; };
    return std::make_unique<Runtime>(application, made);
  }

  std::size_t count(std::string_view name) const {
    return std::ranges::count_if(
        spans, [&](const Json& span) { return text_member(span, "name").starts_with(name); });
  }

  void check_is_a_tree() const {
    std::set<std::string> ids{"00f067aa0ba902b7"};
    for (const Json& span : spans) CHECK(ids.insert(span["spanId"].get<std::string>()).second);
    for (const Json& span : spans) {
      CHECK(text_member(span, "traceId") == callers_trace);
      CHECK(ids.contains(text_member(span, "parentSpanId")));
    }
  }

  /// 0 gives no answer.
  std::function<int(const std::string&)> status_for = [](const std::string&) { return 200; };
  TelemetryOptions telemetry{.every_s = 0.001, .closing_wait_s = 60};
  std::vector<Json> spans;
  std::string log;
  RawServer collector{[this](Peer& peer) { serve(peer); }};
};

}  // namespace

TEST_CASE_FIXTURE(Collected, "every agent and call is a span under the caller's, with no text") {
  telemetry.headers = R"({"X-Key": "collectors-key"})";
  status_for = [](const std::string& request) {
    return request.starts_with("POST /v1/traces ") && contains(request, "collectors-key") ? 200
                                                                                          : 401;
  };
  const TurnResult result =
      exporting()->run({.text = "fork bread milk", .traceparent = std::string(callers_context)});
  CHECK(count("invoke_agent") == 3);
  CHECK(count("execute_tool pay") == 2);
  CHECK(std::cmp_equal(count("chat "), result.usage.model_calls));
  check_is_a_tree();
  CHECK_FALSE(contains(Json(spans).dump(), "bread"));
  CHECK(log.empty());
}

TEST_CASE_FIXTURE(Collected, "a turn that another process finishes stays in its caller's trace") {
  application.tools.back().needs_approval = defers = true;
  const TurnResult waiting = exporting()->run(
      {.text = "fork a", .session = "s", .traceparent = std::string(callers_context)});
  CHECK_FALSE(exporting()->decide("s", {{waiting.pending.at(0).id, true}}).wait().error);
  CHECK(count("invoke_agent main") == 2);
  CHECK(count("execute_tool pay") == 1);
  check_is_a_tree();
  CHECK_FALSE(contains(Json(spans).dump(), "error.type"));
}

TEST_CASE_FIXTURE(Collected, "spans leave while their turn runs, and again after a 503") {
  std::promise<void> arrived;
  int requests = 0;
  status_for = [&](const std::string&) {
    if (++requests == 2) arrived.set_value();
    return requests == 1 ? 503 : 200;
  };
  application.tools.back().run = [&](const Json&, const ToolContext&) {
    arrived.get_future().wait();
    return Json("paid");
  };
  CHECK_FALSE(exporting()->run({"a"}).error);
  CHECK(count("chat ") == 2);
}

TEST_CASE_FIXTURE(Collected,
                  "a collector that never answers holds up no turn, and losses are counted") {
  status_for = [](const std::string&) { return 0; };
  telemetry = {.every_s = 0.001, .timeout_s = 3600, .closing_wait_s = 0, .queued_spans = 5};
  auto runtime = exporting();
  for (int turn = 0; turn < 10; ++turn) CHECK(runtime->run({"a"}).answer.text == "done");
  runtime.reset();
  CHECK(contains(log, "spans dropped: 40"));
}

TEST_CASE_FIXTURE(Collected, "a caller that does not sample gets no spans") {
  exporting()->run({.text = "a", .traceparent = std::string(callers_context.substr(0, 54)) + '0'});
  CHECK(spans.empty());
}

TEST_CASE_FIXTURE(Collected, "a bad telemetry setting is named") {
  telemetry.headers = "key: secret";
  CHECK(thrown_by([&] { exporting(); }).starts_with("bad_setting: telemetry.headers must be"));
}

TEST_CASE("only a valid trace context is taken") {
  const std::string good(callers_context);
  CHECK(trace::TraceParent::parse(good));
  CHECK(trace::TraceParent::parse("01" + good.substr(2) + "-more"));
  for (const std::string& bad :
       {std::string(), good + "-more", "ff" + good.substr(2), good.substr(0, 54),
        "00-G" + good.substr(4), "00-" + std::string(32, '0') + good.substr(35),
        good.substr(0, 36) + std::string(16, '0') + "-01"})
    CHECK_FALSE(trace::TraceParent::parse(bad));
}

}  // namespace tine::test
