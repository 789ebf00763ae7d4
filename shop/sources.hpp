#pragma once

#include <memory>
#include <thread>

#include "net/loop.hpp"
#include "shop/market.hpp"

namespace tine::shop {

/// item_search for an application with product sources. No thread waits for a source: one loop
/// keeps the searches under way and their timers, and a pool does the matching.
class Sources {
 public:
  explicit Sources(std::shared_ptr<const Markets> markets);
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  /// Stops the searches under way, and waits for the sources' functions that are running.
  ~Sources();

  /// As `Tool::run_async`.
  void search(const Json& arguments, const ToolContext& context, ToolReply reply);

 private:
  struct Question;
  struct Search;
  /// What a source holds on to names its search by this, so a late reply finds nothing.
  using SearchId = std::uint64_t;

  // On the pool.
  void prepare(const std::shared_ptr<Search>& search);
  void conclude(const Search& search) const;

  // On the loop.
  void ask_all(const std::shared_ptr<Search>& search);
  void ask(SearchId id, std::size_t position, Question& question);
  void settle(SearchId id, std::size_t position, std::shared_ptr<const Json> offers, Error error);
  void abandon(SearchId id);

  std::shared_ptr<const Markets> markets_;
  net::Loop loop_;
  std::optional<net::Inbox> inbox_;
  net::Inbox::Sender post_;
  std::map<SearchId, std::shared_ptr<Search>> waiting_;
  SearchId last_id_ = 0;
  std::vector<std::unique_ptr<net::BlockingPool>> callers_;  ///< One for each source.
  net::BlockingPool matchers_;
  std::thread thread_;
};

}  // namespace tine::shop
