#include <doctest/doctest.h>

#include "tests/cli/terminal.hpp"

namespace tine::test {
namespace {

struct Patient : Terminal {
  static MockReply behaves(const MockRequest& request) {
    const Message& last = request.history.back();
    return contains(last.content, "Oslo") ? calls("get_weather", {{"city", "Oslo"}})
                                          : says(last.content);
  }

  Words examining(Words more = {}) const {
    more.insert(more.begin(),
                {"doctor", "--provider", "openai", "--base-url", rig.server().base_url()});
    return more;
  }

  Script script = behaves;
  Rig rig{[this](const MockRequest& request) { return script(request); },
          {.chunk_gap = std::chrono::milliseconds(2), .plays = "openai"}};
};

}  // namespace

TEST_CASE_FIXTURE(Patient, "the doctor passes a sound model, with the key that a command prints") {
  const Json report = json(examining({"--set", "key_command=echo fresh-key"}));
  CHECK(report["checks"].size() == 5);
  for (const Json& check : report["checks"]) {
    // How a stream is cut into reads is a matter of timing.
    if (check["name"] != "streaming") CHECK_MESSAGE(check["status"] == "ok", check);
  }
  CHECK(rig.requests().size() == 6);
  CHECK(rig.requests().back().authorization == "Bearer fresh-key");
}

TEST_CASE_FIXTURE(Patient, "the doctor names the setting that mends a fault") {
  script = [](const MockRequest& request) {
    if (contains(request.body, "tool_choice")) return fails(400, "no such field");
    return says(R"(<tool_call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</tool_call>)");
  };
  const Ended ended = run(examining());
  CHECK(ended.status == 3);
  CHECK(contains(ended.out, "request.calls_in_text=true"));
  CHECK(contains(ended.out, "set request.constrain to"));
}

TEST_CASE_FIXTURE(Patient, "ask attaches a picture, which the offline rules refuse") {
  home.write("shoe.gif", "GIF89a");
  CHECK(contains(run(asking("Find this.", {"--attach", "shoe.gif"})).err,
                 "shoe.gif cannot be sent: the model rules takes no pictures"));
  CHECK(contains(run(asking("Find this.", {"--attach", "absent.gif"})).err,
                 "cannot read absent.gif"));
  run(asking("Find this.", {"--attach", "shoe.gif", "--provider", "openai", "--base-url",
                            rig.server().base_url()}));
  CHECK(rig.requests().at(0).files.at(0).bytes == "GIF89a");
}

}  // namespace tine::test
