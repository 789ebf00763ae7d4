#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tine/application.hpp"
#include "tine/limits.hpp"
#include "tine/log.hpp"
#include "tine/providers.hpp"
#include "tine/web_search.hpp"

namespace tine::shop {

/// What a source is asked for. Each offer is matched and filtered afterwards, so a source need heed
/// only `text`. The other wishes help it to choose where it has more than `limit` offers.
struct ProductQuery {
  std::string text;      ///< Keywords, or a product's brand and model.
  std::string category;  ///< The kind of product, or empty.
  std::string brand;
  std::optional<double> min_price;  ///< Both are in the source's currency.
  std::optional<double> max_price;
  bool cheapest_first = false;
  std::size_t limit = 0;  ///< Offers beyond this many are not read.

  std::string session;
  std::string user;
  Credentials credentials;  ///< The turn's.
  std::chrono::steady_clock::time_point deadline;
  std::stop_token stop;  ///< Set once nobody waits for the reply, also after it has been given.
};

/// A shop that is asked at each search, such as through its API.
struct ProductSource {
  std::string platform;
  /// Sends an array of offers, now or later and from any thread. An offer is an object with the
  /// fields of a catalogue's row: {"id": "7", "title": "Korvo K2", "price": 79.9}. An empty array
  /// is "not found". Failing, throwing, dropping the reply or being late is "could not search".
  std::function<void(const ProductQuery& query, const ToolReply& reply)> search;
  std::string currency;  ///< Of prices that name none. Empty: `Options::currency`.
  double timeout_s = 10;
  /// The source's own, on which `search` is called, so that it may block without holding up another
  /// shop. Destroying the application waits for the calls that are running.
  int threads = 1;
};

struct Options {
  /// Searched in place of the imported catalogue.
  std::vector<std::filesystem::path> catalogs;
  std::string currency = "USD";  ///< Of prices and budgets that name none, and of comparisons.
  Log log;                       ///< Told of skipped rows and of what was assumed.
  /// Holds the imported catalogue, the rates, shipping.yaml and vocabulary.yaml, if there are any.
  std::filesystem::path data_dir;
  std::string
      destination;  ///< The country that shipping is worked out for, unless the user names one.
  WebSearchOptions web;

  std::vector<ProductSource> sources;  ///< Searched beside the catalogue; one for each platform.
  int matching_threads = 2;            ///< With sources, searches run on these.
};

/// The cross-shop shopping agent. Throws if a catalogue cannot be read or an option is not valid.
Application application(const Options& options);

/// The limits that suit it, and that the command line and Python start from: after a fork the model
/// may dispatch twice more.
inline Limits limits() {
  return {.fork_rounds = 3};
}

/// Drives that application with a small grammar of English and Chinese, offline and with no LLM.
std::shared_ptr<const Provider> rules_provider();

/// The same, with a grammar that also knows the words in this folder's vocabulary.yaml.
std::shared_ptr<const Provider> rules_provider(const std::filesystem::path& data_dir);

}  // namespace tine::shop
