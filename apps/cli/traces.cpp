#include "apps/cli/traces.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "actors/live/archive.hpp"
#include "apps/cli/shopping.hpp"
#include "postgres/journals.hpp"
#include "trace/difference.hpp"
#include "trace/journals.hpp"
#include "trace/lines.hpp"

namespace tine::cli {

namespace fs = std::filesystem;

namespace {

Storage shared_storage(const Settings& settings) {
  return live::storage_for({.store = settings.store, .cluster = settings.cluster});
}

std::optional<FoundTrace> stored_trace(JournalStore& journals, std::string session) {
  if (const std::string start = postgres::location_of(postgres::session_traces, "");
      session.starts_with(start) && !journals.peek(session)) {
    session.erase(0, start.size());
  }
  const std::unique_ptr<const Journal> journal = journals.peek(session);
  if (!journal || journal->size() == 0) return std::nullopt;
  return FoundTrace{journal->location(), journal->read(0, journal->size())};
}

bool holds_bytes(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && fs::file_size(file, ignored) > 0;
}

std::optional<FoundTrace> trace_of_session(const Settings& settings, const std::string& session) {
  if (!settings.store.empty()) return stored_trace(*shared_storage(settings).traces, session);
  const fs::path file = fs::path(settings.data) / "traces" / trace::file_name(session);
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? std::optional(FoundTrace{file}) : std::nullopt;
}

bool is_another_agents(const FoundTrace& trace) try {
  const Prefix prefix = with_trace(trace, trace::last_blueprint).prefix;
  return !prefix.system.empty() && !is_shopping_prefix(prefix);
} catch (const Exception&) {
  return false;  // Whoever reads it next says what is wrong with it.
}

[[noreturn]] void needs_app(const std::string& what) {
  throw Exception(ErrorCode::bad_input,
                  what +
                      " is not the shopping agent's: pass --app with its agent's file, or do "
                      "this from the program that made it");
}

}  // namespace

bool is_another_agents_session(const Settings& settings, const std::string& session) {
  if (session.empty()) return false;
  const auto trace = trace_of_session(settings, session);
  return trace && is_another_agents(*trace);
}

void require_agent_of(const FoundTrace& trace, const Invocation& invocation) {
  if (!invocation.app && is_another_agents(trace)) needs_app(trace.place);
}

void require_agent_of_session(const Invocation& invocation, const std::string& session) {
  if (!invocation.app && is_another_agents_session(invocation.settings, session))
    needs_app("session " + session);
}

void require_writable(const std::string& file, const Settings& settings,
                      const std::string& session) {
  std::error_code ignored;
  const fs::path traces = fs::weakly_canonical(fs::path(settings.data) / "traces", ignored);
  const fs::path target = fs::weakly_canonical(fs::absolute(file), ignored);
  if (!session.empty() && target == traces / trace::file_name(session)) return;
  if (target.parent_path() == traces || target.parent_path() == traces / "curator") {
    throw Exception(ErrorCode::bad_input,
                    "--trace may not write among the sessions' own traces, in " + traces.string());
  }
  if (std::string start; fs::is_regular_file(file, ignored) &&
                         std::getline(std::ifstream(file), start) &&
                         start.find(trace::format_name) == std::string::npos) {
    throw Exception(ErrorCode::bad_input,
                    "--trace would overwrite " + file + ", which is no trace");
  }
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor >= 0 && fs::is_regular_file(file, ignored)) ::fchmod(descriptor, 0600);
  if (descriptor >= 0 && ::close(descriptor) == 0) return;
  throw Exception(ErrorCode::bad_input,
                  "cannot write " + file + ": " + std::generic_category().message(errno));
}

std::optional<Error> copy_trace(const FoundTrace& trace, const std::string& copy) {
  std::error_code ignored;
  if (copy.empty() || fs::equivalent(trace.place, copy, ignored)) return std::nullopt;
  std::ofstream out(copy, std::ios::binary);
  trace.bytes ? out << *trace.bytes : out << std::ifstream(trace.place, std::ios::binary).rdbuf();
  if (out.flush()) return std::nullopt;
  return Error{ErrorCode::storage, "cannot write " + copy + "; the trace is in " + trace.place};
}

std::optional<Error> copy_trace_of(const TurnResult& result, const Settings& settings,
                                   const std::string& copy) {
  if (copy.empty()) return std::nullopt;
  return copy_trace(
      settings.store.empty() ? FoundTrace{result.trace} : find_trace(settings, result.session),
      copy);
}

FoundTrace find_trace(const Settings& settings, const std::string& name) {
  std::error_code ignored;
  if (fs::is_regular_file(name, ignored)) return {name};
  if (auto found = trace_of_session(settings, name)) return std::move(*found);
  throw Exception(ErrorCode::bad_input, "there is no trace file or session " + name);
}

std::optional<FoundTrace> curators_trace(const Settings& settings, const FoundTrace& sessions,
                                         const std::string& name) {
  if (sessions.bytes) return stored_trace(*shared_storage(settings).curator_traces, name);
  const fs::path file = sessions.place;
  const fs::path curators = file.parent_path() / "curator" / file.filename();
  return holds_bytes(curators) ? std::optional(FoundTrace{curators}) : std::nullopt;
}

void for_each_trace(const Settings& settings, const std::function<void(const FoundTrace&)>& visit) {
  if (settings.store.empty()) {
    std::error_code no_folder;
    for (const fs::path& file :
         fs::directory_iterator(fs::path(settings.data) / "traces", no_folder)) {
      if (holds_bytes(file)) visit({file});
    }
    return;
  }
  const std::shared_ptr<JournalStore> journals = shared_storage(settings).traces;
  for (const std::string& session : journals->idle_since(std::numeric_limits<UnixMs>::max())) {
    if (const auto stored = stored_trace(*journals, session)) visit(*stored);
  }
}

}  // namespace tine::cli
