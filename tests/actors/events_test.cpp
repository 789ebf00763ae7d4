#include <doctest/doctest.h>

#include "protocols/json.hpp"
#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

struct Heard {
  TurnResult run(Rig& rig, Application application = librarian(), bool is_detailed = true) {
    RuntimeOptions options = rig.options();
    options.detailed_events = is_detailed;
    return Runtime(std::move(application), options).run({"go", "s"}, [this](const Progress& event) {
      events.push_back(event_json(event));
    });
  }

  /// Pieces of text in a row count as one.
  std::string kinds_of(const std::string& agent) const {
    std::string kinds;
    for (const Json& event : events) {
      const std::string kind = event["kind"];
      if (event["agent"] == agent && !(kind.ends_with("text") && kinds.ends_with(kind + ' ')))
        kinds += kind + ' ';
    }
    return kinds;
  }

  Json first(const std::string& agent, const std::string& kind) const {
    const auto found = std::ranges::find_if(events, [&](const Json& event) {
      return event["agent"] == agent && event["kind"] == kind;
    });
    return found == events.end() ? Json() : *found;
  }

  std::vector<Json> events;
};

}  // namespace

TEST_CASE_FIXTURE(Heard,
                  "an executor's calls, results and text are events, with session and agent") {
  Rig rig(forking({"a"}, diligent_executor));
  CHECK(run(rig).answer.text == "done");
  CHECK(kinds_of("1/1/0") ==
        "fork_started model_called model_finished tool_called tool_finished model_called "
        "agent_text model_finished fork_finished ");
  for (const Json& event : events) CHECK(event["session"] == "s");
  CHECK(first("1/1/0", "fork_started")["fork"]["status"] == "running");
  const Json reply = first("1/1/0", "model_finished");
  CHECK(reply["result"]["calls"][0]["arguments"] == Json{{"query", "a"}});
  CHECK(reply["usage"]["input_tokens"] > 0);
  CHECK(reply["call"] == first("1/1/0", "model_called")["call"]);
  const Json result = first("1/1/0", "tool_finished");
  CHECK(result["result"] == Json{{"about", "a"}});
  CHECK(result["call"] == first("1/1/0", "tool_called")["call"]);
}

TEST_CASE_FIXTURE(Heard, "without the option there are only the plain events") {
  Rig rig(forking({"a"}, diligent_executor));
  run(rig, librarian(), false);
  CHECK(kinds_of("1/1/0") == "fork_started tool_called fork_finished ");
}

TEST_CASE_FIXTURE(Heard, "hearing an executor's text does not cost it its retry") {
  int attempts = 0;
  Rig rig(forking({"a"}, [&](const MockRequest&) {
    MockReply reply = says(std::string(400, 'x'));
    if (++attempts == 1) reply.fault = MockReply::Fault::cut;
    return reply;
  }));
  rig.provider.http.retries = 1;
  CHECK(run(rig).forks.at(0).finding.status == ForkStatus::found);
  CHECK(kinds_of("1/1/0") ==
        "fork_started model_called agent_text model_retried agent_text model_finished "
        "fork_finished ");
  CHECK_FALSE(text_member(first("1/1/0", "model_retried")["error"], "message").empty());
}

TEST_CASE_FIXTURE(Heard, "a tool that throws, a refused call and a failed agent each say why") {
  Application application = librarian();
  application.tools[0].run = [](const Json&, const ToolContext&) -> Json {
    throw std::runtime_error("shelf fell");
  };
  Rig rig(forking({"throws", "misses", "fails"}, [](const MockRequest& request) {
    if (task_of(request) == "fails") return fails(400, "never");
    if (request.history.back().role == Role::tool) return says("sorry");
    return calls("lookup", task_of(request) == "throws" ? Json{{"query", "q"}} : Json::object());
  }));
  run(rig, application);
  CHECK(first("1/1/0", "tool_finished")["error"]["message"] == "shelf fell");
  CHECK(first("1/1/1", "tool_finished")["error"]["code"] == "bad_input");
  CHECK(kinds_of("1/1/2") ==
        "fork_started model_called model_finished agent_failed fork_finished ");
  CHECK(contains(text_member(first("1/1/2", "agent_failed")["error"], "message"), "never"));
  CHECK(std::ranges::count(events, "tool_finished",
                           [](const Json& event) { return event["kind"]; }) == 2);
}

TEST_CASE_FIXTURE(Heard, "a call that a join cuts off still has its end") {
  Application application = librarian();
  application.join.first = 1;
  Rig rig(forking({"slow", "quick"}, [](const MockRequest& request) {
    return task_of(request) == "slow" ? stalls() : says("here");
  }));
  run(rig, application);
  CHECK(first("1/1/0", "model_finished")["error"]["code"] == "cancelled");
}

}  // namespace tine::test
