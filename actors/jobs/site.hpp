#pragma once

#include "actors/live/editions.hpp"
#include "actors/live/loop_thread.hpp"

namespace tine::postgres {
class Database;
}

namespace tine::jobs {

/// What a job uses of its runtime.
struct Site {
  const Rulebook& rulebook() const { return editions.today(); }
  void warn(const std::string& line) const {
    if (options.log) options.log(LogLevel::warning, line);
  }

  const RuntimeOptions& options;
  const Application& application;
  live::Editions& editions;
  const std::vector<std::unique_ptr<live::LoopThread>>& loops;
  std::shared_ptr<postgres::Database> database;  ///< Null unless the store is shared.
  JournalStore& shared_traces;
};

}  // namespace tine::jobs
