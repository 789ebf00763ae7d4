// Shops in a catalogue and in a shop's HTTP API at once. live_shop_server.py plays the shop:
//   python3 examples/live_shop_server.py build/examples/live_shop "Find the Korvo K2"

#include <iostream>
#include <memory>

#include <curl/curl.h>
#include <tine/runtime.hpp>
#include <tine/shop.hpp>

namespace {

using tine::shop::ProductQuery;

std::size_t append(char* bytes, std::size_t /*one*/, std::size_t size, std::string* body) {
  constexpr std::size_t max_body_bytes = 4 << 20;
  return body->append(bytes, size).size() <= max_body_bytes ? size : 0;
}

int is_stopped(const ProductQuery* query, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return query->stop.stop_requested() ? 1 : 0;
}

/// GET /search?q=…, with the user's token. What it throws becomes "could not search".
tine::Json fetch_offers(const std::string& server, const ProductQuery& query) {
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  const std::unique_ptr<char, void (*)(void*)> text(
      curl_easy_escape(curl.get(), query.text.c_str(), 0), curl_free);
  std::string body;
  curl_easy_setopt(curl.get(), CURLOPT_URL, (server + "/search?q=" + text.get()).c_str());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, query.credentials.at("nimbo").c_str());
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  // `stop` is set at the deadline too, so the request needs no time limit of its own.
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, &query);
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK)
    throw std::runtime_error(curl_easy_strerror(code));
  return tine::Json::parse(body).at("products");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: live_shop SERVER REQUEST...\n";
    return 2;
  }
  curl_global_init(CURL_GLOBAL_DEFAULT);
  // This client blocks, so the source gets a thread for each request that may run at once.
  tine::shop::ProductSource nimbo{.platform = "nimbo", .timeout_s = 5, .threads = 4};
  nimbo.search = [server = std::string(argv[1])](const ProductQuery& query,
                                                 const tine::ToolReply& reply) {
    reply.send(fetch_offers(server, query));
  };
  const auto log = [](tine::LogLevel, std::string_view line) { std::cerr << line << '\n'; };
  tine::Runtime runtime(
      tine::shop::application(
          {.catalogs = {"examples/catalog/amazon.csv"}, .log = log, .sources = {nimbo}}),
      {.provider = tine::shop::rules_provider()});

  for (int at = 2; at < argc; ++at) {
    const tine::TurnResult result = runtime.run(
        {.text = argv[at], .session = "demo", .credentials = {{"nimbo", "demo-token"}}});
    std::cout << "> " << argv[at] << '\n' << result.answer.text << '\n';
    if (result.error) return 1;
  }
}
