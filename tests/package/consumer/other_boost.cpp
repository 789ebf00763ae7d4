// A host program that runs Asio itself, from another version of Boost than Tine's.

#include <future>
#include <iostream>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/version.hpp>
#include <tine/runtime.hpp>

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr std::string_view reply =
    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"
    R"(data: {"choices":[{"delta":{"content":"Served by the host"},"finish_reason":"stop"}]})"
    "\n\ndata: [DONE]\n\n";

// It plays the model's server, so that both copies of Asio have sockets, timers and threads.
int main() {
  asio::thread_pool pool(1);
  asio::io_context context;
  tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  tcp::socket socket(context);
  asio::steady_timer timer(context);
  std::string request;
  acceptor.async_accept(socket, [&](const boost::system::error_code&) {
    asio::read_until(socket, asio::dynamic_buffer(request), "Who serves?");
    timer.async_wait([&](const boost::system::error_code&) {
      asio::write(socket, asio::buffer(reply));
      socket.shutdown(tcp::socket::shutdown_send);
    });
  });
  const std::string url = "http://127.0.0.1:" + std::to_string(acceptor.local_endpoint().port());
  const std::jthread server([&] { context.run(); });

  tine::Runtime runtime({.prompt = "Answer."},
                        {.provider = tine::http_provider({.base_url = url, .model = "any"})});
  const tine::TurnResult result = runtime.run({.text = "Who serves?"});
  context.stop();
  std::cout << (result.error ? result.error->message : result.answer.text) << ", with Boost "
            << BOOST_LIB_VERSION << '\n';
}
