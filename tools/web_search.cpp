#include "tine/web_search.hpp"

#include <fmt/format.h>

#include "net/http_client.hpp"
#include "net/url.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine {
namespace {

constexpr std::size_t max_reply_bytes = std::size_t{4} << 20;
constexpr std::size_t max_query_bytes = 400;
constexpr std::size_t max_url_bytes = 500;
constexpr int max_results = 10;

struct SearchReply final : net::HttpReceiver {
  explicit SearchReply(net::Loop& own_loop) : loop(own_loop) {}

  void on_head(net::HttpHead head) override { status = head.status; }
  bool on_body(std::string_view bytes) override {
    body += bytes;
    return true;
  }
  void on_end(std::optional<Error> failure) override {
    error = std::move(failure);
    loop.stop();
  }

  net::Loop& loop;
  int status = 0;
  std::string body;
  std::optional<Error> error = Error{ErrorCode::cancelled, "the search was cancelled"};
};

[[noreturn]] void refuse_search(int status, bool is_tavily) {
  std::string advice;
  if (status == 403 && !is_tavily) advice = ": add json to search.formats in SearXNG's settings";
  if (status == 401 && is_tavily) advice = ": the key is wrong";
  if (status == 429 || status == 432 || status == 433) advice = ": its limit is reached";
  throw Exception(status == 429 ? ErrorCode::rate_limited : ErrorCode::tool_failed,
                  fmt::format("the search server answered {}{}", status, advice));
}

std::vector<WebPage> read_pages(const std::string& body) {
  const Json reply = parse_json(to_utf8(body)).value_or(nullptr);
  const Json& results = member(reply, "results");
  if (!results.is_array())
    throw Exception(ErrorCode::bad_reply, "the search server's reply holds no results");
  if (results.empty() && !member(reply, "unresponsive_engines").empty()) {
    throw Exception(ErrorCode::tool_failed, "the search server's engines did not answer");
  }
  std::vector<WebPage> pages;
  for (const Json& result : results) {
    const std::string url = text_member(result, "url");
    const bool is_plain = one_line(url, max_url_bytes) == url && url.find(' ') == std::string::npos;
    if (is_plain && (url.starts_with("https://") || url.starts_with("http://")))
      pages.push_back({one_line(text_member(result, "title")), url});
  }
  return pages;
}

/// A client of SearXNG or Tavily.
class SearchServer {
 public:
  explicit SearchServer(WebSearchOptions options);

  std::vector<WebPage> search(const std::string& query, const std::stop_token& stop) const;

 private:
  bool is_tavily() const { return options_.provider == "tavily"; }

  WebSearchOptions options_;
  net::Url url_;
};

SearchServer::SearchServer(WebSearchOptions options) : options_(std::move(options)) {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw Exception(ErrorCode::bad_setting, message);
  };
  require(is_tavily() || options_.provider == "searxng",
          "web.provider must be searxng or tavily, not " + one_line(options_.provider));
  require(is_tavily() || !options_.url.empty(), "web.url must name the SearXNG server");
  require_seconds("web.timeout_s", options_.timeout_s);
  try {
    url_ = net::Url::parse(options_.url.empty() ? "https://api.tavily.com" : options_.url);
  } catch (const Exception& cause) {
    require(false, fmt::format("web.url: {}", cause.what()));
  }
  require(!is_tavily() || !options_.api_key.empty() || url_.is_loopback(),
          "Tavily needs a key: set TAVILY_API_KEY");
  if (!url_.path.ends_with("/search")) url_.path += "/search";
}

std::vector<WebPage> SearchServer::search(const std::string& query,
                                          const std::stop_token& stop) const {
  const auto timeout = to_duration(options_.timeout_s);
  net::Loop loop;
  net::HttpClient client(loop, url_,
                         {.connect_timeout = timeout,
                          .idle_timeout = timeout,
                          .total_timeout = timeout,
                          .max_body_bytes = max_reply_bytes,
                          .proxy = net::proxy_for(url_)});
  const std::string_view words = clip(query, max_query_bytes);
  net::HttpRequest request{.body_start = std::make_shared<const std::string>()};
  net::Headers headers{{"Accept", "application/json"}, {"User-Agent", "tine"}};
  if (is_tavily()) {
    headers.emplace_back("Content-Type", "application/json");
    if (!options_.api_key.empty())
      headers.emplace_back("Authorization", "Bearer " + options_.api_key);
    request.head = client.make_head(url_.path + url_.query, headers);
    request.body_rest = dump_json({{"query", words}, {"max_results", max_results}});
  } else {
    // To SearXNG, a word's first "!" picks an engine, ":" a language and "<" a time limit.
    std::string plain;
    for (const char c : one_line(words, words.size())) {
      const bool starts_word = plain.empty() || plain.back() == ' ';
      if (!starts_word || (c != '!' && c != ':' && c != '<')) plain += c;
      if (starts_word && c == '<') plain += "under ";
    }
    request.head = client.make_head(
        fmt::format("{}{}q={}&format=json", url_.path, url_.query.empty() ? "?" : url_.query + '&',
                    net::encode_value(trim(plain))),
        headers, "GET");
  }
  SearchReply reply(loop);
  {
    const auto exchange =
        client.send(std::make_shared<const net::HttpRequest>(std::move(request)), reply);
    const std::stop_callback on_stop(stop, [&loop] { loop.stop(); });
    loop.run();
  }
  if (reply.error) throw Exception(reply.error->code, reply.error->message);
  if (reply.status != 200) refuse_search(reply.status, is_tavily());
  return read_pages(reply.body);
}

}  // namespace

WebSearch open_web_search(WebSearchOptions options) {
  return std::bind_front(&SearchServer::search, SearchServer(std::move(options)));
}

}  // namespace tine
