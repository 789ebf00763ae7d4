#include "actors/live/turn_archive.hpp"

#include "actors/machines/results.hpp"
#include "memory/recall.hpp"
#include "memory/sessions.hpp"
#include "memory/sql_rows.hpp"
#include "postgres/journals.hpp"
#include "postgres/store.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "trace/difference.hpp"
#include "trace/journal_stream.hpp"
#include "trace/otlp.hpp"
#include "trace/shared_journal.hpp"

namespace tine::live {
namespace {

/// The user's words can be no answer to a question, nor point at cards, that they never saw.
void overlook_last_turn(SessionState& session, const Value& seen_items) {
  session.shown_items = seen_items;
  if (const ToolCall* question = open_question(session.history)) {
    session.history = session.history.with(error_result(
        question->id, question->name, {ErrorCode::cancelled, "The user did not see it."}));
  }
}

SessionState state_after(const std::vector<Message>& earlier) {
  SessionState state;
  for (const Message& message : earlier) {
    // Some providers refuse an empty message, or a first one that is not the user's.
    if (trim(message.content).empty() || (state.history.empty() && message.role != Role::user))
      continue;
    const std::string text = to_utf8(message.content);
    state.history = state.history.with(
        {message.role, message.role == Role::user ? escape_tags_in_text(text) : text});
  }
  return state;
}

memory::TurnRow row_of(const TurnPlan& turn) {
  const TurnRequest& request = turn.setup.request;
  return {turn.id, memory::owner_hash(request.user), request.session, request.fingerprint,
          turn.run};
}

bool shares_a_tool(const Rulebook& earlier, const Rulebook& today) {
  return std::ranges::any_of(earlier.policy().tools, [&](const ToolPolicy& tool) {
    return tool.kind == ToolKind::ordinary && tool.name != forget_tool && tool.name != fetch_tool &&
           today.find_tool(tool.name) != nullptr;
  });
}

bool waits_for_user(const TurnResult& result) {
  return result.answer.status == TurnStatus::needs_input || !result.pending.empty();
}

}  // namespace

using memory::Context;

TurnArchive::TurnArchive(const Archive& archive, const RuntimeOptions& options,
                         const Application& application, const Rulebook& rulebook)
    : archive_(archive),
      keeper_(archive.keeper()),
      log_(options.log),
      preamble_(rulebook.blueprint()),
      editions_(rulebook),
      is_shared_(postgres::database_of(keeper_.store()) != nullptr &&
                 postgres::are_leased(archive.journals())),
      defers_approvals_(options.defer_approvals && rulebook.has_approvals()),
      has_memory_(application.memory.has_value()),
      // A demand may quote a document, and documents stay out of long-term memory.
      keeps_searches_(!application.documents),
      lists_all_sessions_(options.on_session_end ||
                          (has_memory_ && (!options.data_dir.empty() || !options.store.empty() ||
                                           options.storage.database))) {}

void TurnArchive::lock_session(TurnPlan& turn) const {
  TurnRequest& request = turn.setup.request;
  const bool may_come_back = turn.setup.sync_answer =
      !request.session.empty() || !request.key.empty() || defers_approvals_;
  if (request.session.empty()) request.session = new_session_id();
  turn.setup.trace = std::make_unique<trace::SessionTrace>(
      archive_.journals().open(request.session, may_come_back), request.session, request.user,
      preamble_, log_);
}

TurnPlan TurnArchive::lock_session(const std::string& session) const {
  std::unique_ptr<Journal> journal = archive_.journals().open(session, true);
  TurnPlan turn;
  turn.setup.request = {.session = session, .user = trace::read_checkpoints(*journal).user};
  turn.setup.sync_answer = true;
  turn.setup.trace = std::make_unique<trace::SessionTrace>(
      std::move(journal), session, turn.setup.request.user, preamble_, log_);
  turn.id = turn.setup.trace->open_turn_id();
  return turn;
}

bool TurnArchive::is_locked(const std::string& session) const try {
  if (is_shared_) return postgres::is_leased(*postgres::database_of(keeper_.store()), session);
  archive_.journals().open(session, true);
  return false;
} catch (const Exception& refusal) {
  if (refusal.error().code != ErrorCode::session_busy) throw;
  return true;
}

void TurnArchive::import_session(const TurnRequest& request) const {
  if (request.earlier.empty() || archive_.journals().peek(request.session)) return;
  TurnPlan turn{.setup = {.request = request}};
  lock_session(turn);
  trace::SessionTrace& trace = *turn.setup.trace;
  if (!trace.is_new()) return;
  SessionState state = state_after(request.earlier);
  // The row comes first, since it is how erasure finds the trace.
  keeper_.write(memory::owner_of(request.user, request.session), [&](const Context& context) {
    SessionRow session = memory::current_session(context, request);
    context.rows.put(session);
    state.serial = session.id;
  });
  trace.start_from(state);
  trace.flush();
  trace.journal().sync();
}

TurnArchive::Opening TurnArchive::open_turn(TurnPlan& turn) const {
  LiveTurn::Setup& setup = turn.setup;
  const TurnRequest& request = setup.request;
  const bool remembers = has_memory_ && !request.user.empty();
  const bool imports = setup.trace->is_new() && !request.earlier.empty();
  SessionState stored = imports ? state_after(request.earlier) : setup.trace->state();
  const auto waiting =
      open_question(stored.history) != nullptr ? std::optional(stored.serial) : std::nullopt;
  TurnStarted start{request.text,
                    request.user,
                    keeper_.now(),
                    stored,
                    request.id,
                    request.pinned,
                    turn.id,
                    defers_approvals_,
                    std::exchange(setup.request.fork, std::nullopt),
                    setup.attached,
                    trace::TraceParent::parse(request.traceparent) ? request.traceparent : ""};
  turn.run = postgres::random_token();
  Opening opening;
  const auto begin = [&](const Context& context) {
    const memory::Ledger ledger(context);
    // Copies of an anonymous request may be in two sessions, under two locks.
    if (!request.key.empty() && request.user.empty()) ledger.lock(turn.id);
    opening = {request.key.empty() ? std::nullopt : ledger.find(turn.id)};
    if (opening.earlier) return;
    if (!request.key.empty() && !ledger.exists())
      throw Exception(ErrorCode::bad_setting,
                      "a key needs one of Tine's stores, or one that wraps it");
    const memory::Visit visit = memory::begin_turn(context, request, remembers, waiting);
    opening.made_others_due = visit.made_others_due;
    if (imports) stored.serial = visit.session.id;
    start.session = state_for(visit.session, stored);
    if (remembers && start.session.memory_revision != context.rows.user(request.user).revision)
      start.session = memory::start_epoch(context, request.user, start.session);
    ledger.open(row_of(turn));
    require_lock(context.rows, turn, visit.session.turns > 1);
  };
  // The rows cost as much as a whole executor, so a session that nobody will ask about has none.
  const bool has_rows = lists_all_sessions_ || setup.sync_answer || !request.user.empty();
  if (has_rows) {
    keeper_.write(memory::owner_of(request.user, request.session), [&](const Context& context) {
      memory::read_ahead(context.rows, [&] { begin(context); });
      begin(context);
    });
  }
  if (opening.earlier) return opening;

  if (imports) setup.trace->start_from(stored);
  turn.closing = {turn.id,
                  request.user,
                  request.session,
                  has_rows,
                  turn.run,
                  start.session.serial,
                  remembers && keeps_searches_};
  if (turn.seen_items) overlook_last_turn(start.session, *turn.seen_items);
  setup.request.text = whole_request(start.session.history, start.text);
  setup.request.earlier.clear();
  setup.defers_approvals = defers_approvals_;
  setup.start = std::move(start);
  return opening;
}

/// Erasure takes the user's lock too. So it has either come before this, or will see the rows.
void TurnArchive::require_lock(Transaction& rows, TurnPlan& turn, bool has_row) const {
  Journal& journal = turn.setup.trace->journal();
  auto* shared = dynamic_cast<trace::SharedJournal*>(&journal);
  const std::string& session = turn.setup.request.session;
  const bool has_lock = shared != nullptr
                            ? shared->has_lease(rows)
                            : has_row || journal.size() == 0 || archive_.journals().peek(session);
  if (!has_lock)
    throw Exception(ErrorCode::session_busy,
                    "session " + session + " was erased or taken over meanwhile");
  if (turn.setup.cancel.stop_requested() && !turn.setup.resumed)
    throw Exception(ErrorCode::cancelled, "the turn was cancelled");
}

std::optional<std::string> TurnArchive::reopen_turn(
    TurnPlan& turn, const std::function<void(const Rulebook&, const Rulebook&)>& accept) {
  LiveTurn::Setup& setup = turn.setup;
  // An earlier build gave only the server's turns an id.
  if (turn.id.empty()) turn.id = turn_id(setup.request.user, new_session_id());
  std::int64_t own_edits = 0;
  bool has_asked = false;
  if (auto obstacle = rebuild(turn, own_edits, has_asked)) return obstacle;
  if (accept)
    accept(setup.edition != nullptr ? setup.edition->rulebook : editions_.today(),
           editions_.today());
  if (auto obstacle = setup.only_to_end ? std::nullopt : reclaim(turn, own_edits, has_asked))
    return obstacle;

  const TurnStarted& start = setup.resumed->start;
  setup.defers_approvals =
      defers_approvals_ || start.defers_approvals || !setup.trace->pending().empty();
  setup.trace->reopen_turn();
  if (turn.has_new_model && !setup.only_to_end) setup.trace->change_model(setup.edition->preamble);
  setup.request.text = whole_request(start.session.history, start.text);
  setup.elapsed = std::chrono::milliseconds(std::max<UnixMs>(keeper_.now() - start.unix_ms, 0));
  turn.closing = {turn.id,
                  setup.request.user,
                  setup.request.session,
                  true,
                  turn.run,
                  start.session.serial,
                  start.session.memory_revision && keeps_searches_};
  return std::nullopt;
}

std::optional<std::string> TurnArchive::rebuild(TurnPlan& turn, std::int64_t& own_edits,
                                                bool& has_asked) {
  LiveTurn::Setup& setup = turn.setup;
  const Journal& journal = setup.trace->journal();
  std::optional<std::string> change;
  if (!setup.trace->has_same_blueprint()) {
    trace::JournalStream bytes(journal);
    const Blueprint recorded = trace::last_blueprint(bytes);
    const Blueprint& today = editions_.today().blueprint();
    change = trace::blueprint_change(recorded, today);
    turn.has_new_model = trace::encode(recorded.model) != trace::encode(today.model);
    setup.edition = &editions_.of(recorded);
  }
  const auto observe = [&](const auto&, const auto&, const std::vector<Effect>& effects) {
    for (const Effect& effect : effects) {
      const auto* call = std::get_if<RunTool>(&effect);
      own_edits += call != nullptr && call->name == forget_tool ? 1 : 0;
      has_asked = has_asked || std::holds_alternative<AskApproval>(effect);
    }
  };
  trace::JournalStream bytes(journal);
  replay::Outcome outcome = replay::run(
      bytes, {.rulebook = setup.edition != nullptr ? &setup.edition->rulebook : &editions_.today(),
              .only_turn = setup.trace->turn() - 1,
              .observe = observe});
  // An approval may take days, and so has to outlast deploys.
  if (change && !has_asked && !setup.only_to_end) return change;
  if (change && !setup.only_to_end && !shares_a_tool(setup.edition->rulebook, editions_.today()))
    return "it is another agent's: this one has none of its tools";
  if (!outcome.last_turn)
    return outcome.older_turns > 0 ? "it began with another build" : "it does not replay";
  setup.resumed = std::move(outcome.last_turn);
  return std::nullopt;
}

std::optional<std::string> TurnArchive::reclaim(TurnPlan& turn, std::int64_t own_edits,
                                                bool has_asked) const {
  const TurnRequest& request = turn.setup.request;
  const SessionState& began = turn.setup.resumed->start.session;
  turn.run = postgres::random_token();
  return keeper_.write(
      memory::owner_of(request.user, request.session),
      [&](const Context& context) -> std::optional<std::string> {
        const auto row = context.rows.latest_session(request.session);
        require_lock(context.rows, turn, row.has_value());
        const bool has_expired = row && (row->expired || row->expires_ms <= context.now);
        if (row && (row->id != began.serial || (row->ended_ms && !row->expired) ||
                    (has_expired && !has_asked)))
          return "its session has ended";
        const auto revision = context.rows.user(request.user).revision;
        if (!has_asked && began.memory_revision.value_or(revision) + own_edits < revision)
          return "the user has edited their memory since";
        const memory::Ledger ledger(context);
        turn.setup.request.fingerprint =
            ledger.find(turn.id).value_or(memory::TurnRow()).fingerprint;
        if (row) memory::keep_open(context, *row, 0);
        ledger.open(row_of(turn));
        return std::nullopt;
      });
}

bool TurnArchive::is_urgent(const TurnPlan::Closing& turn, const TurnResult& result) {
  return waits_for_user(result) || (turn.keeps_searches && !result.forks.empty());
}

void TurnArchive::close_turn(const TurnPlan::Closing& turn, const TurnResult& result) const {
  if (!is_urgent(turn, result)) return write_ledger(turn.session, &memory::Ledger::close, turn.id);
  keeper_.write(memory::owner_of(turn.user, turn.session), [&](const Context& context) {
    const auto add_searches = [&](const SessionRow& session) {
      if (turn.keeps_searches) memory::record_searches(context, session, result.forks);
    };
    const memory::Ledger ledger(context);
    result.pending.empty() ? ledger.close(turn.id) : ledger.suspend(turn.id, turn.run);
    memory::read_ahead(context.rows, [&] {
      add_searches(context.rows.session(turn.serial).value_or(SessionRow()));
    });
    const std::optional<SessionRow> session = context.rows.session(turn.serial);
    if (!session) return;  // The user was forgotten during the turn.
    add_searches(*session);
    if (waits_for_user(result)) memory::keep_open(context, *session, context.options.waiting_ttl_s);
    if (session->ended_ms && !session->expired) ledger.close_waiting(turn.session);
  });
}

bool TurnArchive::was_ended(const std::string& session) const {
  const auto row =
      keeper_.read([&](const Context& context) { return context.rows.latest_session(session); });
  return row && row->ended_ms && !row->expired;
}

std::optional<trace::RecordedTurn> TurnArchive::record_of(const memory::TurnRow& turn) const {
  const std::unique_ptr<const Journal> journal = archive_.journals().peek(turn.session);
  return journal ? trace::recorded_turn(*journal, turn.id) : std::nullopt;
}

bool TurnArchive::would_hold(const memory::TurnRow& turn) const {
  // Retention erases a trace with its session's row, and the name may have been used again since.
  const auto session = keeper_.read(
      [&](const Context& context) { return context.rows.latest_session(turn.session); });
  return session && !session->ended_ms && session->opened_ms / 1000 <= turn.at_s;
}

bool TurnArchive::has_failed(const std::string& session) const {
  const std::unique_ptr<const Journal> journal = archive_.journals().peek(session);
  return journal && journal->has_failed();
}

std::vector<PendingCall> TurnArchive::pending_in(const std::string& session) const {
  const std::unique_ptr<const Journal> journal = archive_.journals().peek(session);
  return journal ? trace::read_checkpoints(*journal).pending : std::vector<PendingCall>();
}

}  // namespace tine::live
