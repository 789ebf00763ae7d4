// What an archive erases: on request, and with age.

#include <set>

#include "actors/live/archive.hpp"
#include "memory/forgetting.hpp"
#include "memory/ledger.hpp"
#include "memory/recall.hpp"
#include "trace/journals.hpp"

namespace tine::live {
namespace {

/// For rows that no user's work changes any more.
const std::string nobody;

}  // namespace

using memory::Context;

std::vector<std::string> Archive::forget(const std::string& user, const std::string& what) const {
  std::vector<std::string> keys = keeper_.write(user, memory::forget, user, what);
  keeper_.scrub();
  return keys;
}

void Archive::forget_user(const std::string& user) const {
  std::set<std::string> names;
  std::set<std::pair<std::int64_t, std::int64_t>> seen;  // Each row's id and turns.
  const auto erase_traces = [&](const std::vector<SessionRow>& sessions) {
    for (const SessionRow& session : sessions) {
      if (seen.contains({session.id, session.turns})) continue;
      journals_->erase(session.name);
      curator_journals_->erase(session.name);
      seen.emplace(session.id, session.turns);
      names.insert(session.name);
    }
  };
  // Most go before the transaction, which may hold up other writers. The rows go last, so that
  // after a failure they still say which traces are left.
  erase_traces(keeper_.read([&](const Context& context) { return context.rows.sessions(user); }));
  if (auto* finder = dynamic_cast<trace::StrayFinder*>(journals_.get())) {
    for (const std::string& session : finder->strays_of(user)) journals_->erase(session);
  }
  keeper_.write(user, [&](const Context& context) {
    erase_traces(context.rows.sessions(user));
    context.rows.erase_user(user);
    memory::Ledger(context).erase_user(user);
  });
  // Until the rows were gone, a curator could begin a new trace and copy their words into it.
  for (const std::string& session : names) curator_journals_->erase(session);
  keeper_.scrub();
}

void Archive::apply_retention() const {
  if (retention_ms_ > 0) {
    const UnixMs time = keeper_.now() - retention_ms_;
    erase_old_traces(time);
    erase_old_rows(time);
  }
  if (keeper_.read([](const Context& context) { return memory::Ledger(context).has_old_rows(); }))
    keeper_.write(nobody, [](const Context& context) { memory::Ledger(context).erase_old_rows(); });
}

/// A row stays as long as its trace, since it tells whose that is.
void Archive::erase_old_rows(UnixMs time) const {
  constexpr int rows_at_once = 256;
  std::int64_t last = 0;
  while (true) {
    std::vector<SessionRow> rows = keeper_.read([&](const Context& context) {
      return context.rows.sessions_done(time, last, rows_at_once);
    });
    if (rows.empty()) break;
    last = rows.back().id;
    std::erase_if(rows,
                  [&](const SessionRow& row) { return journals_->peek(row.name) != nullptr; });
    if (rows.empty()) continue;
    for (const SessionRow& row : rows) curator_journals_->erase(row.name);
    keeper_.write(nobody, [&](const Context& context) {
      for (const SessionRow& row : rows) context.rows.erase_session(row);
    });
  }
  // Messages grow old with their sessions, so most runs need no write lock.
  if (last == 0) return;
  keeper_.write(nobody, memory::erase_old_messages, time);
  keeper_.scrub();
}

void Archive::erase_old_traces(UnixMs time) const {
  for (const std::string& session : journals_->idle_since(time)) {
    const auto is_needed = [&](const Context& context) {
      const auto row = context.rows.latest_session(session);
      return row && (!row->ended_ms || row->due_ms);
    };
    if (keeper_.read(is_needed)) continue;
    try {
      const std::unique_ptr<Journal> lock = journals_->open(session, true);
      if (keeper_.read(is_needed)) continue;  // A turn came in between.
      curator_journals_->erase(session);
      journals_->erase(session);
    } catch (const Exception& cause) {
      if (cause.error().code != ErrorCode::session_busy) throw;
    }
  }
}

}  // namespace tine::live
