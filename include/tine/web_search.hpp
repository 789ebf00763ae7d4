#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

namespace tine {

struct WebSearchOptions {
  std::string provider;  ///< searxng or tavily. Empty: there is no web search.
  std::string url;       ///< Of the server, without /search. Tavily's own by default.
  std::string api_key;   ///< Tavily's.
  double timeout_s = 15;
};

struct WebPage {
  std::string title;
  std::string url;  ///< http or https.
};

/// Blocks until the server has answered or `stop` is set. Throws if the search could not be made.
/// Any thread may call it.
using WebSearch =
    std::function<std::vector<WebPage>(const std::string& query, const std::stop_token& stop)>;

/// Throws `bad_setting` if an option is not valid.
WebSearch open_web_search(WebSearchOptions options);

}  // namespace tine
