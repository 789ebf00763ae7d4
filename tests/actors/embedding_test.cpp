#include <atomic>
#include <future>
#include <sstream>
#include <thread>

#include <doctest/doctest.h>

#include "tests/support/rig.hpp"
#include "tine/journal.hpp"
#include "tine/replay.hpp"
#include "tine/store.hpp"

namespace tine::test {
namespace {

std::shared_ptr<const Provider> saying(const std::string& text) {
  return scripted_provider([text](const History&) { return Message{.content = text}; });
}

TEST_CASE("a turn's result comes by waiting, by a future and by callbacks") {
  std::promise<ModelReply> asked;
  std::vector<std::string> logged;
  std::promise<std::string> called_back;
  {
    Runtime runtime(librarian(),
                    {.provider = custom_provider([&](const ModelRequest&, ModelReply reply) {
                       asked.set_value(std::move(reply));
                     }),
                     .log = [&](LogLevel, std::string_view line) { logged.emplace_back(line); }});
    const Turn turn = runtime.start({"Go."});
    turn.then([](const TurnResult&) { throw std::runtime_error("oops"); });
    turn.then([&](const TurnResult& result) { called_back.set_value(result.answer.text); });
    asked.get_future().get().send({.content = "Gone."});
    CHECK(turn.future().get().answer.text == "Gone.");
    std::string late;
    turn.then([&](const TurnResult& result) { late = result.answer.text; });
    CHECK(late == "Gone.");
  }
  CHECK(called_back.get_future().get() == "Gone.");
  CHECK(logged == std::vector<std::string>{"a turn's callback threw: oops"});
}

TEST_CASE("a provider of one's own sees the prefix, streams, counts and fails") {
  std::vector<std::jthread> threads;
  const auto model = custom_provider([&](const ModelRequest& request, const ModelReply& reply) {
    const std::string asked = request.history.back().content;
    if (asked == "throw") throw std::runtime_error("no key");
    if (asked == "drop") return;
    threads.emplace_back([reply, name = (*request.prefix)["tools"][1]["name"].get<std::string>()] {
      reply.stream("Use ");
      reply.stream(name);
      reply.send({.content = "Use " + name}, Usage{.input_tokens = 7, .output_tokens = 2});
    });
  });
  const ScratchFolder folder;
  Runtime runtime(librarian(), {.provider = model, .data_dir = folder.path()});
  std::vector<std::string> pieces;
  const TurnResult result =
      runtime.run({"Go."}, [&](const Progress& progress) { pieces.push_back(progress.text); });
  CHECK(pieces == std::vector<std::string>{"Use ", "lookup"});
  CHECK(result.usage.input_tokens == 7);
  CHECK(result.usage.model_calls == 1);
  CHECK(replay_trace(result.trace).turns.at(0).answer.text == "Use lookup");
  CHECK(runtime.run({"throw"}).error->message == "no key");
  CHECK(contains(runtime.run({"drop"}).error->message, "dropped the call"));
}

TEST_CASE("a runtime is destroyed with turns in flight, whose callbacks start no more") {
  std::vector<std::pair<ModelRequest, ModelReply>> unanswered;
  std::promise<void> both_asked;
  const auto model = custom_provider([&](ModelRequest request, ModelReply reply) {
    unanswered.emplace_back(std::move(request), std::move(reply));
    if (unanswered.size() == 2) both_asked.set_value();
  });
  std::vector<Turn> turns;
  std::function<void(const TurnResult&)> start_another;
  {
    Runtime runtime(librarian(), {.provider = model});
    start_another = [&](const TurnResult&) { runtime.start({"Again."}).then(start_another); };
    for (int i = 0; i < 2; ++i) turns.emplace_back(runtime.start({"Go."})).then(start_another);
    both_asked.get_future().wait();
  }
  for (const Turn& turn : turns) CHECK(turn.wait().error->code == ErrorCode::cancelled);
  for (const auto& [request, reply] : unanswered) {
    CHECK(request.stop.stop_requested());
    reply.send({.content = "Too late."});
  }
}

TEST_CASE("two runtimes in one process share nothing") {
  std::optional<Runtime> first(std::in_place, librarian(),
                               RuntimeOptions{.provider = saying("One.")});
  Runtime second({.prompt = "Another prompt."}, {.provider = saying("Two."), .threads = 2});
  CHECK(first->run({.text = "Go.", .session = "s", .user = "ann"}).answer.text == "One.");
  CHECK(second.run({.text = "Go.", .session = "s", .user = "bob"}).answer.text == "Two.");
  first.reset();
  CHECK(second.run({.text = "Go.", .session = "s", .user = "bob"}).answer.text == "Two.");
  CHECK(second.session("s")["messages"].size() == 4);
}

class CountingStore final : public Store {
 public:
  void read(const Work& work) override { inner_->read(work); }
  void write(const Work& work) override {
    ++writes;
    inner_->write(work);
  }
  void scrub() override { inner_->scrub(); }

  std::atomic<int> writes = 0;

 private:
  std::shared_ptr<Store> inner_ = open_storage({}).database;
};

TEST_CASE("a session goes on from the user's own storage in another runtime") {
  const auto database = std::make_shared<CountingStore>();
  const Storage storage{.traces = open_storage({}).traces, .database = database};
  Runtime(librarian(), {.provider = saying("One."), .storage = storage})
      .run({.text = "Go.", .session = "s"});
  Runtime second(librarian(), {.provider = saying("Two."), .storage = storage});
  second.run({.text = "Go on.", .session = "s"});
  CHECK(second.session("s")["messages"][1]["text"] == "One.");
  CHECK(database->writes >= 2);

  const auto journal = storage.traces->peek("s");
  std::istringstream trace(journal->read(0, journal->size()));
  const Replay replay = replay_trace(trace);
  CHECK(replay.turns.size() == 2);
  CHECK_FALSE(replay.divergence);
  CHECK(contains(thrown_by([] { replay_trace("no such trace"); }), "cannot read"));
}

}  // namespace
}  // namespace tine::test
