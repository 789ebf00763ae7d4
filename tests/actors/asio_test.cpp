#include "tine/asio.hpp"

#include <thread>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>
#include <doctest/doctest.h>

#include "tests/support/rig.hpp"

namespace tine::test {
namespace {

namespace asio = boost::asio;

struct Lookup {
  std::string query;
  void describe(Fields& field) { field("query", query); }
};

struct OnAsio {
  template <class Function>
  Runtime& runtime_with(Function lookup) {
    return rig.runtime(
        {.prompt = "You look things up.",
         .tools = {coroutine_tool(io.get_executor(), "lookup", "Finds.", std::move(lookup))}});
  }

  asio::io_context io;
  Rig rig{forking({"a", "b"}, diligent_executor)};
};

}  // namespace

TEST_CASE_FIXTURE(OnAsio,
                  "a turn, its events and its coroutine tools run on the caller's executor") {
  std::set<std::thread::id> threads;
  Runtime& runtime = runtime_with([&](Lookup lookup) -> asio::awaitable<std::string> {
    co_await asio::post(io, asio::use_awaitable);
    threads.insert(std::this_thread::get_id());
    if (lookup.query == "b") throw Exception(ErrorCode::refused, "not b");
    co_return "page " + lookup.query;
  });
  std::string text;
  const Listener listener = [&](const Progress& event) {
    threads.insert(std::this_thread::get_id());
    if (event.kind == Progress::Kind::text) text += event.text;
  };
  const TurnRequest request{"go"};
  const auto converse = [&]() -> asio::awaitable<void> {
    const TurnResult result = co_await async_run(runtime, request, listener, asio::use_awaitable);
    threads.insert(std::this_thread::get_id());
    text += " = " + result.answer.text;
  };
  asio::co_spawn(io, converse, asio::detached);
  io.run();
  CHECK(text == "done = done");
  CHECK(threads == std::set{std::this_thread::get_id()});
  for (const char* result : {"page a", "not b"})
    CHECK(std::ranges::any_of(
        rig.requests(), [&](const MockRequest& sent) { return contains(sent.body, result); }));
}

TEST_CASE_FIXTURE(OnAsio, "cancelling the operation cancels the turn and its coroutines") {
  asio::cancellation_signal cancel;
  int waiting = 0;
  Runtime& runtime = runtime_with([&](Lookup /*lookup*/) -> asio::awaitable<void> {
    asio::steady_timer never(io, std::chrono::hours(1));
    if (++waiting == 2) asio::post(io, [&] { cancel.emit(asio::cancellation_type::terminal); });
    co_await never.async_wait(asio::use_awaitable);
  });
  std::optional<Error> error;
  async_run(runtime, {"go"},
            asio::bind_cancellation_slot(
                cancel.slot(),
                asio::bind_executor(io, [&](const TurnResult& result) { error = result.error; })));
  io.run();
  CHECK(error.value_or(Error()).code == ErrorCode::cancelled);
}

TEST_CASE_FIXTURE(OnAsio, "a future gets a turn's result, or its refusal") {
  Runtime& runtime = rig.runtime(librarian());
  CHECK(async_wait(runtime.start({"go"}), asio::use_future).get().answer.text == "done");
  CHECK(async_run(runtime, {""}, asio::use_future).get().error.value_or(Error()).code ==
        ErrorCode::bad_input);
}

}  // namespace tine::test
