#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "tine/runtime.hpp"

namespace tine {

struct RerunOptions {
  /// Which of today's tools run. The others give their recorded results. Planning tools always run.
  /// A tool that forks cannot be left out, so it must be read-only unless all run.
  enum class Tools { read_only, all, none };

  Tools tools = Tools::read_only;
  /// A request that the recording lacks goes to the runtime's provider. Without this no model is
  /// called, and it gets the reply that its agent got at that point.
  bool live = false;
  std::filesystem::path save;  ///< Where today's trace is written, if anywhere.
  std::stop_token stop;
  Credentials credentials;
};

struct Rerun {
  /// One thing in which today's run differs from the recording.
  struct Change {
    enum class Kind { prompt, tool_call, tool_result, reply, result };

    Kind kind = Kind::prompt;
    std::string agent;  ///< Empty for the system prompt and the tools, which all agents share.
    std::string what;
    std::string recorded;  ///< Empty if there was none.
    std::string today;     ///< Empty if there is none.
  };

  std::vector<TurnResult> turns;  ///< Today's.
  std::vector<Change> changes;
  int recorded_calls = 0;  ///< Model calls that the recording answered.
  int live_calls = 0;
  std::set<std::string> unrun_tools;  ///< They were called, and a change in them would not show.
  /// Set if a model failed or the recording lacked something. Today's run is then no fit baseline.
  std::optional<std::string> flaw;

  /// The changes, for a person to read.
  std::string report() const;
};

/// Runs today's application on the requests of a recorded session, against the recorded model, and
/// compares the two runs. It leaves the runtime's storage and the users' memory alone, and needs no
/// provider unless it is `live`. Throws if the trace cannot be read or holds no turn.
Rerun rerun_trace(const std::filesystem::path& trace, Application application,
                  RuntimeOptions runtime = {}, const RerunOptions& options = {});

}  // namespace tine
