#pragma once

#include <set>

#include "actors/jobs/site.hpp"

namespace tine::jobs {

/// One of a job's turns, locked, and as far as its trace has got.
struct Recording {
  /// Empty if another process has it.
  static std::optional<Recording> lock(const Site& site, JournalStore& traces,
                                       const std::string& session, const live::Edition& fresh);

  std::string session;
  std::unique_ptr<trace::SessionTrace> trace;
  const live::Edition* edition = nullptr;  ///< That it runs under.
  bool has_new_model = false;
  std::optional<replay::OpenTurn> turn;  ///< Empty if it has not begun.

  // By row.
  std::set<int> started;  ///< A call of theirs is recorded.
  std::set<int> written;  ///< They have begun a call with side effects.
  std::map<int, Finding> findings;
  std::map<int, Usage> usages;
};

}  // namespace tine::jobs
