#pragma once

// Where the viewer's traces come from. Nothing here writes, or takes a lock that a writer needs.

#include <filesystem>
#include <functional>
#include <map>
#include <set>

#include "memory/sql.hpp"
#include "tine/journal.hpp"
#include "tine/runtime.hpp"
#include "tine/store.hpp"

namespace tine::server {

struct ListedTrace {
  std::string id;
  std::string group;  ///< Empty if it stands alone.
  std::string stamp;  ///< Changes when the trace does. Empty: that cannot be told.
  UnixMs written_ms = 0;
  bool is_held = false;                                  ///< A process that lives is writing it.
  std::function<std::unique_ptr<const Journal>()> open;  ///< Null if it has gone.
};

/// What a job's own record says. Shards that are not finished are counted from their traces.
struct JobTally {
  /// Throws `storage`.
  static JobTally read(memory::Sql& sql, std::int64_t job);

  std::int64_t rows = 0;
  std::int64_t finished = 0;
  std::int64_t failed = 0;
  Usage usage;
  std::set<std::string> sessions;  ///< Of the finished shards.
};

/// Traces that the list shows as one entry.
struct TraceGroup {
  std::string kind;  ///< "job", "load" or "curator".
  std::string name;
  bool is_held = false;
  std::optional<JobTally> tally;
};

struct TraceListing {
  std::vector<ListedTrace> traces;
  std::map<std::string, TraceGroup> groups;
};

/// Any thread may use it.
class TraceSource {
 public:
  virtual ~TraceSource() = default;
  virtual TraceListing list() const = 0;
  virtual std::optional<ListedTrace> find(const std::string& id) const = 0;
};

enum class Traces { all, of_jobs };

/// One file, or those in and below a folder. An id is a path within it, or a session's name.
std::unique_ptr<TraceSource> traces_in(const std::filesystem::path& place, Traces which);

/// Those in PostgreSQL. An id is a session's name, after "curator/" for the curator's.
std::unique_ptr<TraceSource> traces_stored_in(Storage storage, Traces which);

}  // namespace tine::server
