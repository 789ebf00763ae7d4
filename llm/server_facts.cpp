#include "llm/server_facts.hpp"

#include <thread>

#include "protocols/json.hpp"

namespace tine::llm {
namespace {

struct Page final : net::HttpReceiver {
  void on_head(net::HttpHead head) override { status = head.status; }
  bool on_body(std::string_view bytes) override {
    body += bytes;
    return true;
  }
  void on_end(std::optional<Error> /*error*/) override { loop.stop(); }

  net::Loop loop;
  int status = 0;
  std::string body;
};

int count_in(const Json& json) {
  constexpr int most = 100'000'000;
  return json.is_number_integer() && json > 0 && json < most ? json.get<int>() : 0;
}

}  // namespace

std::optional<ServerFacts> ask_server(const net::Url& base, net::HttpOptions options,
                                      const std::string& key) {
  constexpr int loading = 503;
  constexpr int most_seconds = 300;
  options.total_timeout = options.connect_timeout;
  const std::string root =
      base.path.substr(0, base.path.size() - (base.path.ends_with("/v1") ? 3 : 0));
  net::Headers headers;
  if (!key.empty()) headers.emplace_back("Authorization", "Bearer " + key);
  for (int second = 0; second < most_seconds; ++second) {
    Page page;
    net::HttpClient http(page.loop, base, options);
    const auto exchange = http.send(std::make_shared<const net::HttpRequest>(net::HttpRequest{
                                        http.make_head(root + "/props", headers, "GET"),
                                        std::make_shared<const std::string>()}),
                                    page);
    page.loop.run();
    const Json props = parse_json(page.body).value_or(nullptr);
    if (page.status == 200) {
      return ServerFacts{count_in(member(props, "total_slots")),
                         count_in(member(member(props, "default_generation_settings"), "n_ctx")),
                         member(member(props, "modalities"), "vision") == false};
    }
    if (page.status != loading || text_member(member(props, "error"), "message") != "Loading model")
      break;
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  return std::nullopt;
}

}  // namespace tine::llm
