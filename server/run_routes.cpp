// The list of a user's runs, and each as the viewer reads it.

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "server/routes.hpp"
#include "server/viewer.hpp"
#include "trace/journal_stream.hpp"

namespace tine::server {
namespace {

/// The status of each open turn, by its session.
std::map<std::string, std::string> open_turns_of(Turns& turns, const std::string& user) {
  std::map<std::string, std::string> statuses;
  const Json open = turns.runtime().open_turns(user);
  for (const Json& turn : member(open, "turns"))
    statuses[text_member(turn, "session")] = text_member(turn, "status");
  return statuses;
}

std::unique_ptr<const Journal> within_limit(const Turns& turns,
                                            std::unique_ptr<const Journal> journal) {
  if (!journal || std::cmp_less_equal(journal->size(), turns.limits().timeline_bytes))
    return journal;
  throw Refusal(413, "limit",
                "the trace is too long (serve.timeline_bytes); download it, and give it to tine "
                "trace view");
}

/// `row` must have been read before `open`: a turn that began in between is then seen as open.
ListedTrace listed_trace(const Turns& turns, const SessionRow& row,
                         const std::map<std::string, std::string>& open) {
  const auto turn = open.find(row.name);
  return {
      .id = row.name,
      .stamp = turn != open.end() ? "" : fmt::format("{}-{}-{}", row.id, row.turns, row.active_ms),
      .written_ms = row.active_ms,
      .is_held = turn != open.end() && turn->second == "running",
      .open = [&turns, name = row.name] {
        return within_limit(turns, turns.storage().traces->peek(name));
      }};
}

/// Jobs belong to no user, so only a server that tells no users apart shows them.
std::unique_ptr<TraceSource> jobs_for(const Turns& turns, const Request& request) {
  if (!request.is_only_user) return nullptr;
  return turns.data_folder().empty() ? traces_stored_in(turns.storage(), Traces::of_jobs)
                                     : traces_in(turns.data_folder(), Traces::of_jobs);
}

}  // namespace

Response list_runs(Turns& turns, const Request& request) {
  std::map<std::string, SessionRow> latest;
  turns.storage().database->read([&](Transaction& rows) {
    for (const SessionRow& row : rows.sessions(request.user)) latest[row.name] = row;
  });
  const auto open = open_turns_of(turns, request.user);
  const auto jobs = jobs_for(turns, request);
  TraceListing listing = jobs ? jobs->list() : TraceListing();
  for (const auto& [name, row] : latest) {
    ListedTrace& trace = listing.traces.emplace_back(listed_trace(turns, row, open));
    // Another user may have taken the name since this one's trace was erased.
    trace.open = [&turns, &request, &name = name, open_it = std::move(trace.open)] {
      std::optional<SessionRow> owner;
      turns.storage().database->read([&](Transaction& rows) { owner = rows.latest_session(name); });
      return owner && owner->user == request.user ? open_it() : nullptr;
    };
  }
  return json_response(turns.run_indexes().of(request.user)->list(listing, request));
}

Response show_run(Turns& turns, const Request& request) {
  const auto jobs = jobs_for(turns, request);
  if (auto trace = jobs ? jobs->find(request.path[2]) : std::nullopt) {
    trace->open = [&turns, open = std::move(trace->open)] { return within_limit(turns, open()); };
    return run_response(*trace, request);
  }
  const SessionRow row = session_in(turns, request);
  return run_response(listed_trace(turns, row, open_turns_of(turns, request.user)), request);
}

Response show_timeline(Turns& turns, const Request& request) {
  const auto journal = within_limit(turns, trace_of(turns, session_in(turns, request).name));
  return json_response(viewer_data(
      [&] { return std::make_unique<trace::JournalStream>(*journal, request.hang_up); }));
}

}  // namespace tine::server
