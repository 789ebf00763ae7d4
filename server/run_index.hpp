#pragma once

#include <mutex>
#include <unordered_map>

#include "server/http.hpp"
#include "server/trace_source.hpp"

namespace tine::server {

/// How often a failure came, by its message's pattern, with one of the messages.
using CauseCounts = std::map<std::string, std::pair<std::int64_t, std::string>>;

/// One turn, or a group of them, as the list of runs shows it.
struct ListedRun {
  std::string kind = "turn";  ///< Or a group's.
  std::string id;             ///< Of its trace, or of the group.
  std::string turn;
  std::string session;
  std::string user;
  std::string text;
  std::string status;
  std::string error;
  UnixMs unix_ms = 0;
  std::int64_t us = 0;
  Usage usage;
  std::int64_t parts = 0;  ///< A turn's demands, a job's rows or another group's turns.
  std::int64_t finished = 0;
  std::int64_t failed = 0;
  std::string words;   ///< What a search looks through, normalised.
  CauseCounts causes;  ///< Of its executors, or its own if none of those failed.
};

/// Answers GET /v1/runs. It reads a trace again only when that has changed. Any thread may use it.
class RunIndex {
 public:
  /// Reads for a short while at most, newest first, and says how many traces are left for the next
  /// request. Throws `Refusal` for a bad query.
  Json list(const TraceListing& listing, const Request& request);

 private:
  struct Entry {
    std::string stamp;
    std::vector<ListedRun> runs;
  };

  /// Returns how many of them it has never read.
  std::size_t refresh(std::vector<const ListedTrace*> wanted, const std::stop_token& stop);

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

/// The indexes of the users who asked last. Any thread may use it.
class RunIndexes {
 public:
  std::shared_ptr<RunIndex> of(const std::string& user);
  void forget(const std::string& user);

 private:
  std::mutex mutex_;
  std::vector<std::pair<std::string, std::shared_ptr<RunIndex>>> latest_last_;
};

}  // namespace tine::server
