#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "apps/cli/invocation.hpp"
#include "tine/turn.hpp"
#include "trace/reader.hpp"

namespace tine::cli {

/// A file, or what the store holds.
struct FoundTrace {
  std::string place;
  std::optional<std::string> bytes;
};

/// `name` is a file, or the id of a session. Throws `bad_input` if it is neither.
FoundTrace find_trace(const Settings& settings, const std::string& name);
/// Empty if the curator has not read that session.
std::optional<FoundTrace> curators_trace(const Settings& settings, const FoundTrace& sessions,
                                         const std::string& name);
void for_each_trace(const Settings& settings, const std::function<void(const FoundTrace&)>& visit);

/// Whether `session` names one whose trace is not the shopping agent's.
bool is_another_agents_session(const Settings& settings, const std::string& session);
/// Without --app, commands take the shopping agent. These throw `bad_input` if that is not the one
/// that made the trace.
void require_agent_of(const FoundTrace& trace, const Invocation& invocation);
void require_agent_of_session(const Invocation& invocation, const std::string& session);

/// Finds out before the model is paid for. The file becomes private, like the trace itself. Of
/// the sessions' own traces, only that of `session` passes.
void require_writable(const std::string& file, const Settings& settings,
                      const std::string& session = "");

/// Does nothing if `copy` is empty.
std::optional<Error> copy_trace(const FoundTrace& trace, const std::string& copy);
std::optional<Error> copy_trace_of(const TurnResult& result, const Settings& settings,
                                   const std::string& copy);

/// Returns `work(stream)`. An unreadable trace is bad input, and its error names the file.
template <class Work>
auto with_trace(const FoundTrace& trace, Work work) {
  std::ifstream file;
  std::istringstream stored(trace.bytes.value_or(""));
  if (!trace.bytes) file.open(trace.place, std::ios::binary);
  if (!file) throw Exception(ErrorCode::bad_input, "cannot read " + trace.place);
  std::istream& stream = trace.bytes ? static_cast<std::istream&>(stored) : file;
  try {
    return work(stream);
  } catch (const trace::ChangedFile& cause) {
    throw trace::ChangedFile(trace.place + ": " + cause.what());
  } catch (const Exception& cause) {
    throw Exception(ErrorCode::bad_input, trace.place + ": " + cause.what());
  }
}

}  // namespace tine::cli
