#include "actors/live/archive.hpp"

#include <random>
#include <sstream>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "actors/live/originals.hpp"
#include "memory/forgetting.hpp"
#include "memory/recall.hpp"
#include "memory/sessions.hpp"
#include "memory/sqlite_store.hpp"
#include "postgres/journals.hpp"
#include "postgres/store.hpp"
#include "prompts/budget.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/limits.hpp"
#include "protocols/provider.hpp"
#include "protocols/text.hpp"
#include "trace/checkpoint.hpp"
#include "trace/journals.hpp"

namespace tine::live {
namespace {

using memory::Context;

MemoryOptions validated(const MemoryOptions& options) {
  constexpr double ten_years_s = 3650.0 * 24 * 3600;
  require_between("memory.session_ttl_s", options.session_ttl_s, 0.001, ten_years_s);
  require_between("memory.idle_s", options.idle_s, 0.001, ten_years_s);
  require_between("memory.waiting_ttl_s", options.waiting_ttl_s, 0.001, ten_years_s);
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

SessionState state_for(const SessionRow& row, SessionState stored) {
  if (row.reuses_name && stored.serial != row.id) stored = {.epoch = stored.epoch + 1};
  stored.serial = row.id;
  return stored;
}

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
    : retention_ms_(memory::to_ms(options.trace_retention_days * 24 * 3600)),
      page_tokens_(prompts::Budget(options.context).search_tokens()),
      journals_(std::move(storage.traces)),
      curator_journals_(std::move(storage.curator_traces)),
      keeper_(std::move(storage.database), application.memory.value_or(MemoryPolicy()),
              within_share(options), options.clock,
              options.provider->identity().dialect != scripted_dialect) {}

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

void Archive::end_session(const std::string& id) const {
  const auto row =
      keeper_.read([&](const Context& context) { return context.rows.latest_session(id); });
  // An anonymous turn may have left a trace and no row.
  const std::string user = row ? row->user : owner_of(id);
  keeper_.write(memory::owner_of(user, id), [&](const Context& context) {
    if (!row && !context.rows.latest_session(id))
      memory::begin_turn(context, {.session = id, .user = user}, false);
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

}  // namespace tine::live
