#include "memory/curation.hpp"

#include <cmath>

#include "memory/layers.hpp"
#include "memory/learning.hpp"
#include "protocols/json.hpp"
#include "tine/yaml.hpp"

namespace tine::embedded {
extern const std::string_view curator_prompt;
}

namespace tine::memory {
namespace {

/// The next task that concerns the user rather than one session.
Json layer_task(const Context& context, const std::string& user) {
  if (auto input = scoring_input(context, user))
    return {{"tag", "score"}, {"tool", "save_scores"}, {"input", *input}};
  for (const int layer : {layer::topic, layer::theme}) {
    if (auto input = clustering_input(context, user, layer)) {
      return {{"tag", "cluster"}, {"tool", "save_themes"}, {"input", *input}};
    }
  }
  return nullptr;
}

Json require_list(const Json& proposal, std::string_view name) {
  if (member(proposal, name).is_array()) return proposal;
  throw Exception(ErrorCode::bad_reply, "the model's reply holds no list of " + std::string(name));
}

Json commit_learning(const Context& context, SessionRow& session, const Json& task,
                     const Json& proposal) {
  // What else is known may have changed meanwhile: the proposals are judged against that.
  if (task["revision"] != context.rows.user(session.user).revision ||
      task["after"] != session.read_up_to) {
    return nullptr;
  }
  std::vector<MessageRow> messages = next_messages(context, session);
  messages.resize(std::min(messages.size(), task["input"]["messages"].size()));
  if (messages.empty()) return nullptr;
  session.read_up_to = messages.back().id;
  return learn(context, session, messages, require_list(proposal, "memories"));
}

Json commit_layer(const Context& context, const std::string& user, const Json& task,
                  const Json& proposal) {
  if (layer_task(context, user) != task) return nullptr;
  if (task["tag"] == "score") return score(context, user, require_list(proposal, "scores"));
  return cluster(context, user, task["input"]["layer"], require_list(proposal, "themes"));
}

}  // namespace

Prefix curator_prefix() {
  Prefix prefix{yaml_to_prompt(embedded::curator_prompt)};
  const Json file = yaml_to_json(embedded::curator_prompt);
  for (const auto& [name, tool] : file.at("tools").items()) {
    prefix.tools.push_back({name, tool.at("description"), tool.at("parameters")});
  }
  return prefix;
}

Json task_of(const Context& context, std::int64_t session) {
  const std::optional<SessionRow> row = context.rows.session(session);
  if (!row) return nullptr;
  if (const auto messages = next_messages(context, *row); !messages.empty()) {
    return {{"tag", "learn"},
            {"tool", "save_memories"},
            {"input", learning_input(context, *row, messages)},
            {"after", row->read_up_to},
            {"revision", context.rows.user(row->user).revision}};
  }
  return layer_task(context, row->user);
}

Json next_task(const Context& context, std::int64_t session) {
  Json task = task_of(context, session);
  if (auto row = task.is_null() ? context.rows.session(session) : std::nullopt) {
    row->due_ms.reset();
    row->failures = 0;
    context.rows.put(*row);
  }
  return task;
}

Json commit(const Context& context, std::int64_t session, const Json& task, const Json& proposal) {
  std::optional<SessionRow> row = context.rows.session(session);
  Json decided;
  if (row) {
    decided = task["tag"] == "learn" ? commit_learning(context, *row, task, proposal)
                                     : commit_layer(context, row->user, task, proposal);
  }
  if (decided.is_null()) return {{"stale", true}};
  row->failures = 0;
  context.rows.put(*row);
  return {{"decided", decided}};
}

void postpone(const Context& context, std::int64_t session, bool was_last_try) {
  constexpr std::int64_t max_doublings = 10;
  std::optional<SessionRow> row = context.rows.session(session);
  if (!row || !row->due_ms) return;
  const double factor = std::exp2(std::min(row->failures++, max_doublings)) - 1;
  row->due_ms = context.now + to_ms(context.options.retry_s * factor);
  if (was_last_try) row->due_ms.reset();
  context.rows.put(*row);
}

bool is_last_try(const SessionRow& session, ErrorCode error) {
  constexpr std::int64_t max_tries = 6;
  const bool may_be_its_own = error == ErrorCode::provider || error == ErrorCode::bad_reply ||
                              error == ErrorCode::context_too_long || error == ErrorCode::internal;
  return may_be_its_own && session.failures + 1 >= max_tries;
}

}  // namespace tine::memory
