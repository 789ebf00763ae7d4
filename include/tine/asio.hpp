#pragma once

// For a program that runs on Boost.Asio 1.80 or later. No other header of Tine includes this one,
// and it is compiled against your Boost. Destroy the runtime before the executors that it was
// given.

#include <utility>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>

#include "tine/runtime.hpp"
#include "tine/typed.hpp"

namespace tine {
namespace detail {

/// Keeps a turn's events and its end in order. The handler's executor has work while a copy lives.
template <class Handler>
auto strand_for(const Handler& handler) {
  return boost::asio::make_strand(boost::asio::any_io_executor(
      boost::asio::prefer(boost::asio::get_associated_executor(handler),
                          boost::asio::execution::outstanding_work.tracked)));
}

template <class Strand, class Handler>
void complete(const Strand& strand, Handler handler, TurnResult result) {
  boost::asio::post(strand, [handler = std::move(handler), result = std::move(result)]() mutable {
    boost::asio::get_associated_cancellation_slot(handler).clear();
    std::move(handler)(std::move(result));
  });
}

template <class Strand, class Handler>
void complete_with(const Turn& turn, const Strand& strand, Handler handler) {
  if (auto slot = boost::asio::get_associated_cancellation_slot(handler); slot.is_connected())
    slot.assign([turn](boost::asio::cancellation_type /*type*/) { turn.cancel(); });
  // A handler can only be moved, and a callback must be copied.
  turn.then([strand, held = std::make_shared<Handler>(std::move(handler))](
                const TurnResult& result) { complete(strand, std::move(*held), result); });
}

template <class Function>
boost::asio::awaitable<Json> await_tool(std::shared_ptr<const Function> function, const Json* json,
                                        const ToolContext* context) {
  auto arguments = read_as<ArgumentsOf<Function>>(*json);
  using Result = typename decltype(call_tool(*function, arguments, *context))::value_type;
  if constexpr (std::is_void_v<Result>) {
    co_await call_tool(*function, arguments, *context);
    co_return Json();
  } else {
    co_return json_of(co_await call_tool(*function, arguments, *context));
  }
}

inline void answer(const ToolReply& reply, const std::exception_ptr& thrown, Json result) try {
  if (thrown) std::rethrow_exception(thrown);
  reply.send(std::move(result));
} catch (const Exception& cause) {
  reply.fail(cause.error());
} catch (const std::exception& cause) {
  reply.fail({ErrorCode::tool_failed, cause.what()});
} catch (...) {
  reply.fail({ErrorCode::tool_failed, "the tool threw"});
}

}  // namespace detail

/// Completes with the turn's `TurnResult`, on the token's executor. Cancelling the operation
/// cancels the turn, which then completes as failed.
template <boost::asio::completion_token_for<void(TurnResult)> Token>
auto async_wait(Turn turn, Token&& token) {
  return boost::asio::async_initiate<Token, void(TurnResult)>(
      [](auto handler, const Turn& started) {
        const auto strand = detail::strand_for(handler);
        detail::complete_with(started, strand, std::move(handler));
      },
      token, std::move(turn));
}

/// Submits the request, and completes as `async_wait` does. A refusal too is in the result.
/// `listener` runs on the token's executor.
template <boost::asio::completion_token_for<void(TurnResult)> Token>
auto async_run(Runtime& runtime, TurnRequest request, Listener listener, Token&& token) {
  auto start = [&runtime](auto handler, TurnRequest asked, Listener given) {
    const auto strand = detail::strand_for(handler);
    Listener forward;
    if (given) {
      forward = [strand,
                 given = std::make_shared<Listener>(std::move(given))](const Progress& event) {
        boost::asio::post(strand, [given, event] { (*given)(event); });
      };
    }
    std::optional<Turn> turn;
    try {
      turn = runtime.submit(std::move(asked), std::move(forward));
    } catch (const Exception& refusal) {
      return detail::complete(strand, std::move(handler),
                              {.answer = {TurnStatus::failed}, .error = refusal.error()});
    }
    detail::complete_with(*turn, strand, std::move(handler));
  };
  return boost::asio::async_initiate<Token, void(TurnResult)>(start, token, std::move(request),
                                                              std::move(listener));
}

template <boost::asio::completion_token_for<void(TurnResult)> Token>
auto async_run(Runtime& runtime, TurnRequest request, Token&& token) {
  return async_run(runtime, std::move(request), Listener(), std::forward<Token>(token));
}

/// As `typed_tool`, for a function that returns an `awaitable`. Each call runs on a strand of
/// `executor`, and is cancelled once nobody waits for it.
template <class Function>
Tool coroutine_tool(boost::asio::any_io_executor executor, std::string name,
                    std::string description, Function function) {
  Tool tool{.name = std::move(name), .description = std::move(description), .plain_text = true};
  tool.parameters = schema_of<detail::ArgumentsOf<Function>>();
  tool.run_async = [executor = std::move(executor),
                    function = std::make_shared<const Function>(std::move(function))](
                       const Json& arguments, const ToolContext& context, const ToolReply& reply) {
    const auto strand = boost::asio::make_strand(executor);
    boost::asio::post(strand, [strand, function, &arguments, &context, reply] {
      if (context.stop.stop_requested()) return;
      const auto signal = std::make_shared<boost::asio::cancellation_signal>();
      const auto on_stop = std::make_shared<std::stop_callback<std::function<void()>>>(
          context.stop, [strand, signal] {
            boost::asio::post(strand,
                              [signal] { signal->emit(boost::asio::cancellation_type::terminal); });
          });
      boost::asio::co_spawn(strand, detail::await_tool(function, &arguments, &context),
                            boost::asio::bind_cancellation_slot(
                                signal->slot(), [reply, signal, on_stop](
                                                    const std::exception_ptr& thrown, Json result) {
                                  signal->slot().clear();
                                  detail::answer(reply, thrown, std::move(result));
                                }));
    });
  };
  return tool;
}

}  // namespace tine
