#include <doctest/doctest.h>
#include <fmt/format.h>

#include "protocols/provider.hpp"
#include "tests/support/raw_server.hpp"
#include "tine/providers.hpp"

namespace tine::test {

TEST_CASE("llama.cpp gives its own window, and gets more time") {
  const RawServer server([](Peer& peer) {
    const bool is_known = peer.read_request().starts_with("GET /props ");
    const std::string body = R"({"total_slots":1,"default_generation_settings":{"n_ctx":8192}})";
    peer.write(fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n{}",
                           is_known ? "200 OK" : "404 No", body.size(), body));
  });
  const auto provider = http_provider(
      {.provider = "llama.cpp", .base_url = fmt::format("http://127.0.0.1:{}/v1", server.port())});
  for (const auto& [given, expected] : {std::pair{0, 8192}, {128'000, 8192}, {4000, 4000}}) {
    Limits limits{.executor_timeout_s = 7};
    ContextOptions context{.window_tokens = given};
    provider->fit(limits, context);
    CHECK(context.window_tokens == expected);
    CHECK(limits.executor_timeout_s == 7);
    CHECK(limits.turn_timeout_s == 3600);
  }
}

}  // namespace tine::test
