#include "actors/live/archive.hpp"

#include <random>
#include <set>
#include <sstream>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "actors/live/originals.hpp"
#include "actors/machines/results.hpp"
#include "memory/forgetting.hpp"
#include "memory/recall.hpp"
#include "memory/sessions.hpp"
#include "memory/sqlite_store.hpp"
#include "postgres/journals.hpp"
#include "postgres/store.hpp"
#include "prompts/budget.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/limits.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "trace/difference.hpp"
#include "trace/journals.hpp"
#include "trace/shared_journal.hpp"

namespace tine::live {
namespace {

using memory::Context;

MemoryOptions validated(const MemoryOptions& options) {
  constexpr double ten_years_s = 3650.0 * 24 * 3600;
  require_between("memory.session_ttl_s", options.session_ttl_s, 0.001, ten_years_s);
  require_between("memory.idle_s", options.idle_s, 0.001, ten_years_s);
  require_seconds("memory.retry_s", options.retry_s);
  require_seconds("memory.lock_wait_s", options.lock_wait_s);
  require_between("memory.half_life_days", options.half_life_days, 0.001, 36'500);
  require_between("memory.recall_tokens", options.recall_tokens, 0, 1'000'000);
  require_between("memory.entries", options.entries, 1, 100'000);
  require_between("memory.layer_batch", options.layer_batch, 2, 1000);
  require_between("memory.profile_step", options.profile_step, 1, 100);
  return options;
}

MemoryOptions within_share(const RuntimeOptions& options) {
  MemoryOptions memory = options.memory;
  if (const prompts::Budget budget(options.context); budget.has_window()) {
    memory.recall_tokens =
        std::min(memory.recall_tokens, static_cast<int>(budget.share(&Shares::memory)));
  }
  return memory;
}

/// A name that is used again starts from nothing, in the same trace.
SessionState state_for(const SessionRow& row, SessionState stored) {
  if (row.reuses_name && stored.serial != row.id) stored = {.epoch = stored.epoch + 1};
  stored.serial = row.id;
  return stored;
}

/// The user's words can be no answer to a question, nor point at cards, that they never saw.
void overlook_last_turn(SessionState& session, const Value& seen_items) {
  session.shown_items = seen_items;
  if (const ToolCall* question = open_question(session.history)) {
    session.history = session.history.with(error_result(
        question->id, question->name, {ErrorCode::cancelled, "The user did not see it."}));
  }
}

Json conversation(const History& history) {
  Json messages = Json::array();
  for (const Message* message : history.messages()) {
    const std::optional<Message> said = as_dialogue(*message);
    if (!said || said->content.empty()) continue;
    messages.push_back(
        {{"role", said->role == Role::user ? "user" : "assistant"}, {"text", said->content}});
  }
  return messages;
}

}  // namespace

std::string new_session_id() {
  thread_local std::random_device random;
  return fmt::format("{:%Y%m%d-%H%M%S}-{:08x}{:08x}", fmt::gmtime(std::time(nullptr)), random(),
                     random());
}

Storage storage_for(const RuntimeOptions& options) {
  const std::filesystem::path& folder = options.data_dir;
  const auto journals_in = [&](std::string_view name) {
    return folder.empty() ? trace::memory_journals() : trace::file_journals(folder / name);
  };
  const auto lock_wait = to_duration(validated(options.memory).lock_wait_s);
  Storage storage = options.storage;
  if (!options.store.empty() && !(storage.traces && storage.curator_traces && storage.database)) {
    const auto shared = std::make_shared<postgres::Database>(options.store, options.cluster);
    if (!storage.traces) storage.traces = make_journals(shared, postgres::session_traces);
    if (!storage.curator_traces)
      storage.curator_traces = make_journals(shared, postgres::curator_traces);
    if (!storage.database) storage.database = make_store(shared);
  }
  if (!storage.traces) storage.traces = journals_in("traces");
  if (!storage.curator_traces) storage.curator_traces = journals_in("traces/curator");
  if (!storage.database)
    storage.database = memory::sqlite_store(folder.empty() ? "" : folder / "tine.db", lock_wait);
  return storage;
}

Archive::Archive(const RuntimeOptions& options, Storage storage, const Application& application)
    : log_(options.log),
      retention_ms_(memory::to_ms(options.trace_retention_days * 24 * 3600)),
      has_memory_(application.memory.has_value()),
      // A demand may quote a document, and documents stay out of long-term memory.
      keeps_searches_(!application.documents),
      page_tokens_(prompts::Budget(options.context).search_tokens()),
      lists_all_sessions_(options.on_session_end ||
                          (has_memory_ && (!options.data_dir.empty() || !options.store.empty() ||
                                           options.storage.database))),
      journals_(std::move(storage.traces)),
      curator_journals_(std::move(storage.curator_traces)),
      keeper_(std::move(storage.database), application.memory.value_or(MemoryPolicy()),
              within_share(options), options.clock,
              options.provider->identity().dialect != scripted_dialect) {}

void Archive::lock_session(LiveTurn::Setup& turn, const trace::Preamble& preamble) const {
  TurnRequest& request = turn.request;
  const bool named = !request.session.empty();
  if (!named) request.session = new_session_id();
  turn.sync_answer = named;
  turn.trace = std::make_unique<trace::SessionTrace>(journals_->open(request.session, named),
                                                     request.session, request.user, preamble, log_);
}

void Archive::import_session(const std::string& id, const std::string& user,
                             const std::vector<Message>& earlier,
                             const trace::Preamble& preamble) const {
  if (earlier.empty() || journals_->peek(id)) return;
  SessionState state;
  for (const Message& message : earlier) {
    if (message.role == Role::tool || !message.calls.empty())
      throw Exception(ErrorCode::bad_input, "only words can be imported, not calls or results");
    // Some providers refuse an empty message, or a first one that is not the user's.
    if (trim(message.content).empty() || (state.history.empty() && message.role != Role::user))
      continue;
    const std::string text = to_utf8(message.content);
    state.history = state.history.with(
        {message.role, message.role == Role::user ? escape_tags_in_text(text) : text});
  }
  trace::SessionTrace trace(journals_->open(id, true), id, user, preamble, log_);
  if (trace.turn() > 1) return;
  trace.checkpoint(state);
  trace.flush();
  trace.journal().sync();
}

std::optional<std::string> Archive::reopen_turn(LiveTurn::Setup& turn,
                                                const Rulebook& rules) const {
  trace::SessionTrace& trace = *turn.trace;
  const std::string text = trace.journal().read(0, trace.journal().size());
  std::istringstream bytes(text);
  if (!trace.has_same_blueprint()) return trace::blueprint_change(bytes, rules.blueprint());
  std::int64_t own_edits = 0;
  const auto count_edits = [&](const auto&, const auto&, const std::vector<Effect>& effects) {
    own_edits += std::ranges::count_if(effects, [](const Effect& effect) {
      return std::holds_alternative<RunTool>(effect) &&
             std::get<RunTool>(effect).name == forget_tool;
    });
  };
  std::optional<replay::OpenTurn> open =
      replay::run(bytes, {.rules = &rules, .only_turn = trace.turn() - 1, .observe = count_edits})
          .last_turn;
  if (!open) return "it does not replay";

  const SessionState& began = open->start.session;
  auto obstacle = keeper_.read([&](const Context& context) -> std::optional<std::string> {
    const auto row = context.rows.latest_session(turn.request.session);
    if (row && (row->id != began.serial || row->ended_ms || row->expires_ms <= context.now)) {
      return "its session has ended";
    }
    const auto revision = context.rows.user(turn.request.user).revision;
    if (began.memory_revision.value_or(revision) + own_edits < revision) {
      return "the user has edited their memory since";
    }
    return std::nullopt;
  });
  if (obstacle) return obstacle;
  trace.reopen_turn();
  turn.request.text = whole_request(began.history, open->start.text);
  turn.elapsed =
      std::chrono::milliseconds(std::max<UnixMs>(keeper_.now() - open->start.unix_ms, 0));
  if (began.memory_revision) record_searches_at_close(turn, began.serial);
  turn.resumed = std::move(open);
  return std::nullopt;
}

void Archive::record_searches_at_close(LiveTurn::Setup& turn, std::int64_t session) const {
  if (!keeps_searches_) return;
  turn.on_close = [this, session](const std::vector<Fork>& forks) {
    if (!forks.empty()) keeper_.write(memory::record_searches, session, forks);
  };
}

SessionRow Archive::session_row(const std::string& id) const {
  const auto row =
      keeper_.read([&](const Context& context) { return context.rows.latest_session(id); });
  if (!row) throw Exception(ErrorCode::bad_input, "there is no session " + one_line(id));
  return *row;
}

std::string Archive::owner_of(const std::string& session) const {
  const std::unique_ptr<const Journal> journal = journals_->peek(session);
  return journal ? trace::read_checkpoints(*journal).user : session_row(session).user;
}

bool Archive::open_turn(LiveTurn::Setup& turn) const {
  const TurnRequest& request = turn.request;
  const bool named = turn.sync_answer;
  const bool remembers = has_memory_ && !request.user.empty();
  TurnStarted start{.text = request.text,
                    .user = request.user,
                    .unix_ms = keeper_.now(),
                    .request_id = request.id,
                    .pinned = request.pinned};
  memory::Visit visit;
  // The row costs as much as a whole executor, so a session that nobody will ask about has none.
  if (lists_all_sessions_ || named || !request.user.empty()) {
    keeper_.write([&](const Context& context) {
      // Writers go one at a time, so whoever takes the lease after this also writes after it.
      if (auto* shared = dynamic_cast<trace::SharedJournal*>(&turn.trace->journal()))
        shared->confirm_lease();
      visit = memory::begin_turn(context, request, remembers);
      start.session = state_for(visit.session, turn.trace->state());
      if (remembers && start.session.memory_revision != context.rows.user(request.user).revision) {
        start.session = memory::start_epoch(context, request.user, start.session);
      }
    });
  }
  if (remembers) record_searches_at_close(turn, visit.session.id);
  if (turn.seen_items) overlook_last_turn(start.session, *turn.seen_items);
  turn.request.text = whole_request(start.session.history, start.text);
  turn.start = std::move(start);
  return visit.made_others_due;
}

void Archive::end_session(const std::string& id) const {
  keeper_.write([&](const Context& context) {
    // An anonymous turn may have left a trace and no row.
    if (!context.rows.latest_session(id) && journals_->peek(id))
      memory::begin_turn(context, {.session = id, .user = owner_of(id)}, false);
    memory::end_session(context, id);
  });
}

Json Archive::sessions(const std::optional<std::string>& user) const {
  return keeper_.read([&](const Context& context) {
    Json list = Json::array();
    for (const SessionRow& row : context.rows.sessions(user)) {
      list.push_back(memory::session_json(row, context.now));
    }
    return list;
  });
}

Json Archive::session(const std::string& id) const {
  const SessionRow row = session_row(id);
  Json json = memory::session_json(row, keeper_.now());
  const std::unique_ptr<const Journal> journal = journals_->peek(id);
  const SessionState state =
      state_for(row, journal ? trace::read_checkpoints(*journal).state : SessionState());
  json["state"] = json["status"] == "open" ? *state.state : Json();
  json["messages"] = conversation(state.history);
  json["trace"] = journal ? journal->location() : "";
  return json;
}

std::vector<std::string> Archive::forget(const std::string& user, const std::string& what) const {
  std::vector<std::string> keys = keeper_.write(memory::forget, user, what);
  keeper_.scrub();
  return keys;
}

void Archive::forget_user(const std::string& user) const {
  std::set<std::string> erased;
  const auto erase_traces = [&](const std::vector<SessionRow>& sessions) {
    for (const SessionRow& session : sessions) {
      if (erased.contains(session.name)) continue;
      journals_->erase(session.name);
      curator_journals_->erase(session.name);
      erased.insert(session.name);
    }
  };
  // Most go before the transaction, which holds up all other writers. The rows go last, so that
  // after a failure they still say which traces are left.
  erase_traces(keeper_.read([&](const Context& context) { return context.rows.sessions(user); }));
  keeper_.write([&](const Context& context) {
    erase_traces(context.rows.sessions(user));
    context.rows.erase_user(user);
  });
  // Until the rows were gone, a curator could begin a new trace and copy their words into it.
  for (const std::string& session : erased) curator_journals_->erase(session);
  keeper_.scrub();
}

Json Archive::fetch_original(const Json& arguments, const ToolContext& context) const {
  const std::unique_ptr<const Journal> journal = journals_->peek(context.session);
  if (!journal) throw Exception(ErrorCode::storage, "the session's trace is gone");
  std::istringstream bytes(journal->read(0, journal->size()));
  // Escapes may double a page's bytes.
  const auto tokens =
      std::min<std::int64_t>(page_tokens_, static_cast<std::int64_t>(context.max_result_bytes / 8));
  return live::fetch_original(bytes, arguments, std::max<std::int64_t>(tokens, 2),
                              [&](std::int64_t revision) {
                                return keeper_.read([&](const Context& stored) {
                                  return memory::forgotten_words(
                                      stored, stored.rows.user(context.user), "revision", revision);
                                });
                              });
}

void Archive::apply_retention() const {
  if (retention_ms_ == 0) return;
  const UnixMs time = keeper_.now() - retention_ms_;
  erase_old_traces(time);
  erase_old_rows(time);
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
    keeper_.write([&](const Context& context) {
      for (const SessionRow& row : rows) context.rows.erase_session(row);
    });
  }
  // Messages grow old with their sessions, so most runs need no write lock.
  if (last == 0) return;
  keeper_.write(memory::erase_old_messages, time);
  keeper_.scrub();
}

void Archive::erase_old_traces(UnixMs time) const {
  for (const std::string& session : journals_->idle_since(time)) {
    const auto row =
        keeper_.read([&](const Context& context) { return context.rows.latest_session(session); });
    if (row && (!row->ended_ms || row->due_ms)) continue;
    try {
      const std::unique_ptr<Journal> lock = journals_->open(session, true);
      curator_journals_->erase(session);
      journals_->erase(session);
    } catch (const Exception& cause) {
      if (cause.error().code != ErrorCode::session_busy) throw;
    }
  }
}

}  // namespace tine::live
