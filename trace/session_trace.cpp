#include "trace/session_trace.hpp"

#include <fmt/format.h>

#include "protocols/approvals.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "trace/lines.hpp"

namespace tine::trace {
namespace {

std::string start_record(const std::string& session, const std::string& user) {
  std::string line = fmt::format(R"({{"type":"start","format":"{}","version":{},"session":)",
                                 format_name, format_version);
  append_json_string(line, session);
  append_json_string(line += R"(,"user":)", user);
  return line;
}

}  // namespace

Preamble::Preamble(const Blueprint& blueprint)
    : prefix(R"({"type":"prefix","prefix":)" + encode(blueprint.prefix)),
      settings(fmt::format(
          R"({{"type":"settings","build":"{}","behaviour":{},"model":{},"policy":{})", TINE_VERSION,
          behaviour_version, encode(blueprint.model), encode(blueprint.policy))),
      prefix_id(digest(prefix)),
      settings_id(digest(settings)) {}

SessionTrace::SessionTrace(std::unique_ptr<Journal> journal, const std::string& session,
                           const std::string& user, const Preamble& preamble, const Log& log)
    : journal_(std::move(journal)),
      prefix_id_(preamble.prefix_id),
      settings_id_(preamble.settings_id),
      past_(read_checkpoints(*journal_)),
      positions_(past_.positions),
      last_sum_(past_.last_sum) {
  const std::uint64_t whole_bytes = journal_->size() - past_.torn_bytes;
  if (whole_bytes > 0 && past_.user != user) {
    throw Exception(ErrorCode::bad_input,
                    fmt::format("session {} belongs to another user", session));
  }
  if (past_.torn_bytes > 0) {
    journal_->truncate(whole_bytes);
    if (log) log(LogLevel::warning, "dropped the torn last line of " + journal_->location());
  }
  if (whole_bytes == 0) add_line(start_record(session, user));
  if (past_.prefix_id != preamble.prefix_id) add_line(preamble.prefix);
  if (!has_same_blueprint()) add_line(preamble.settings);
}

void SessionTrace::reopen_turn() {
  --past_.turns;
  unwritten_.clear();
  last_sum_ = past_.last_sum;
  prefix_id_ = past_.prefix_id;
  settings_id_ = past_.settings_id;
}

void SessionTrace::change_model(const Preamble& preamble) {
  settings_id_ = preamble.settings_id;
  add_line(preamble.settings);
  // Settings at the end of a trace would close its open turn.
  add_line(R"({"type":"resumed")");
}

void SessionTrace::start_from(const SessionState& state) {
  past_.checkpoint = checkpoint(state);
  ++past_.turns;
  past_.state = state;
  past_.positions = positions_;
}

void SessionTrace::record(const AgentId& agent, std::int64_t at_us, const Event& event,
                          std::span<const Effect> effects) {
  step_line_.assign(R"({"type":"step","agent":")").append(agent.text()).append(R"(","at_us":)");
  step_line_ += fmt::format_int(at_us).c_str();
  encode(step_line_ += R"(,"event":)", event, this);
  encode(step_line_ += R"(,"effects":)", effects, this);
  add_line(step_line_);
}

void SessionTrace::record_retry(const AgentId& agent, std::int64_t at_us,
                                const FailedAttempt& attempt) {
  add_line(fmt::format(R"({{"type":"retry","agent":"{}","at_us":{},"attempt":{})", agent.text(),
                       at_us, encode(attempt)));
}

void SessionTrace::record_stage(const AgentId& agent, std::int64_t at_us, CallStage stage) {
  const std::string_view name = stage == CallStage::held     ? "held"
                                : stage == CallStage::queued ? "queued"
                                                             : "sent";
  add_line(fmt::format(R"({{"type":"call","agent":"{}","at_us":{},"is":"{}")", agent.text(), at_us,
                       name));
}

std::uint64_t SessionTrace::checkpoint(const SessionState& state) {
  // Within an epoch a checkpoint adds to the one before; one record leads from that history to
  // this.
  History start = state.history;
  while (start.size() > past_.state.history.size()) start = start.without_last();
  const bool extends = !start.empty() && start.digest() == past_.state.history.digest();
  const History base = extends ? start : History();
  if (base.size() < state.history.size()) write_history(state.history, base);
  std::string encoded;
  encode(encoded, state, this);

  std::vector<std::uint64_t> needs;
  const auto need = [&](std::uint64_t id) {
    const auto stored = positions_.find(id);
    if (stored != positions_.end() && !(extends && past_.positions.contains(id))) {
      needs.push_back(stored->second);
    }
  };
  for (const Message* added : state.history.messages(base.size())) need(digest(*added));
  need(state.history.digest());
  for (const Value* value : {&state.shown_items, &state.state, &state.memory, &state.citable}) {
    need(digest(value->text()));
  }

  for (std::vector<std::span<const Fork>> levels{state.forks}; !levels.empty();) {
    const std::span<const Fork> forks = levels.back();
    levels.pop_back();
    for (const auto& [index, demand, finding] : forks) {
      for (const Value* value : {&demand, &finding.result, &finding.data, &finding.partial})
        need(digest(value->text()));
      levels.emplace_back(finding.forks);
    }
  }

  std::string line = fmt::format(R"({{"type":"checkpoint","turn":{},"state":{},"needs":[{}])",
                                 turn(), encoded, fmt::join(needs, ","));
  if (extends) line += fmt::format(R"(,"previous":{})", *past_.checkpoint);
  append_id(line += R"(,"prefix":)", prefix_id_);
  append_id(line += R"(,"settings":)", settings_id_);
  const std::uint64_t position = journal_->size() + unwritten_.size();
  add_line(line);
  return position;
}

void SessionTrace::suspend(std::span<const PendingCall> calls) {
  add_line(R"({"type":"suspended","pending":)" + dump_json(pending_json(calls)));
}

void SessionTrace::mark_branch(const std::string& origin, std::size_t step) {
  std::string line = fmt::format(R"({{"type":"branch","step":{},"origin":)", step);
  append_json_string(line, origin);
  add_line(line);
}

void SessionTrace::flush() {
  if (unwritten_.empty()) return;
  journal_->append(unwritten_);
  // A wide fork's start makes them far larger than its later steps need.
  constexpr std::size_t bytes_kept = std::size_t{64} * 1024;
  for (std::string* buffer : {&unwritten_, &step_line_, &definition_line_}) {
    buffer->clear();
    if (buffer->capacity() > bytes_kept) buffer->shrink_to_fit();
  }
}

void SessionTrace::define(std::uint64_t id, const Message& message) {
  if (!begin_definition("message", id)) return;
  encode_in_full(definition_line_ += R"(,"message":)", message);
  add_line(definition_line_);
}

void SessionTrace::define(std::uint64_t id, const Value& value) {
  if (begin_definition("value", id)) {
    add_line(definition_line_.append(R"(,"value":)") += value.text());
  }
}

void SessionTrace::define(const History& history) {
  History base = history;
  while (!base.empty() && !positions_.contains(base.digest())) base = base.without_last();
  if (base.size() < history.size()) write_history(history, base);
}

void SessionTrace::write_history(const History& history, const History& base) {
  std::string added;
  for (const Message* message : history.messages(base.size())) {
    const std::uint64_t id = digest(*message);
    define(id, *message);
    append_id(added += added.empty() ? "" : ",", id);
  }
  positions_.erase(history.digest());
  begin_definition("history", history.digest());
  if (!base.empty()) append_id(definition_line_ += R"(,"after":)", base.digest());
  add_line(definition_line_.append(R"(,"add":[)").append(added) += ']');
}

bool SessionTrace::begin_definition(std::string_view type, std::uint64_t id) {
  if (!positions_.try_emplace(id, journal_->size() + unwritten_.size()).second) return false;
  append_id(definition_line_.assign(R"({"type":")").append(type).append(R"(","id":)"), id);
  return true;
}

void SessionTrace::add_line(std::string_view open_object) {
  last_sum_ = append_line(unwritten_, open_object, last_sum_);
}

}  // namespace tine::trace
