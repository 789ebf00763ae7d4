#include "memory/recall.hpp"

#include <algorithm>

#include "memory/entries.hpp"
#include "memory/forgetting.hpp"
#include "memory/phrases.hpp"
#include "memory/sessions.hpp"
#include "prompts/brief.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/parts.hpp"
#include "protocols/tags.hpp"
#include "protocols/text.hpp"
#include "protocols/tokens.hpp"

namespace tine::memory {
namespace {

constexpr int most_important = 10;
constexpr int most_broad_themes = 2;
constexpr int most_themes = 5;
constexpr int most_topics = 10;
constexpr int most_searches = 10;
constexpr int most_messages = 20;
constexpr std::size_t recalled_message_bytes = 400;

std::string date_of(UnixMs time) {
  return iso_time(time).substr(0, 10);
}

/// Takes lines in the order of their worth until one does not fit, so the last offered shrink
/// first.
class Budget {
 public:
  explicit Budget(int tokens)
      : left_(tokens - static_cast<int>(guess_tokens(tagged(memory_tag, "[]")))) {}

  void offer(const std::string& section, const Json& line) {
    const bool is_new = sections_.empty() || sections_.back().first != section;
    const std::string text = escape_tags_in_json(dump_json(line));
    left_ -= static_cast<int>(guess_tokens(text + ',') +
                              (is_new ? guess_tokens('"' + section + "\":[],") : 0));
    if (left_ < 0) return;
    if (is_new) sections_.emplace_back(section, "");
    sections_.back().second += (is_new ? "" : ",") + text;
  }

  std::string message() const {
    std::string json;
    for (const auto& [name, lines] : sections_) {
      json.append(json.empty() ? "{\"" : ",\"").append(name).append("\":[").append(lines) += ']';
    }
    return json.empty() ? "" : tagged(memory_tag, json + '}');
  }

 private:
  int left_;
  std::vector<std::pair<std::string, std::string>> sections_;
};

Json line_for(const EntryRow& entry) {
  Json line{{"key", entry.key}, {"text", entry.text}, {"date", date_of(entry.at_ms)}};
  if (Key::parse(entry.key)->is_preference()) line["strength"] = entry.hard ? "hard" : "soft";
  if (!entry.scope.empty()) line["only_for"] = entry.scope;
  return line;
}

template <class Row>
Json timed_texts(const std::vector<Row>& rows) {
  Json list = Json::array();
  for (const Row& row : rows)
    list.push_back({{"id", row.id}, {"text", row.text}, {"time", iso_time(row.at_ms)}});
  return list;
}

/// The words for all that the user has had forgotten since the session recalled.
std::vector<std::string> forgotten_since(const Context& context, const std::string& user,
                                         const SessionState& session) {
  if (!session.memory_revision) return {};
  auto words =
      forgotten_words(context, context.rows.user(user), "revision", *session.memory_revision);
  // Tombstones keep no translations, but the session still has them.
  for (const Json& entry : *session.memory) {
    const std::vector<std::string> keywords = entry["keywords"];
    if (std::ranges::find_first_of(keywords, words) != keywords.end()) {
      words.insert(words.end(), keywords.begin(), keywords.end());
    }
  }
  return words;
}

/// Only what was said remains, without its tags and the forgotten clauses.
std::optional<Message> scrubbed(const Message& message, const std::vector<std::string>& forgotten) {
  if (prompts::is_opening(message, prompts::brief_tag)) {
    return prompts::with_changed_texts(
        message, [&](const std::string& text) { return redacted(text, forgotten); });
  }
  if (prompts::is_opening(message)) return message;
  const std::optional<Message> said = as_dialogue(message);
  if (!said) return std::nullopt;
  std::string kept = redacted(said->content, forgotten);
  if (kept.empty()) kept = "…";
  if (said->role != Role::user) return Message{.content = kept};
  std::vector<Part> parts;
  std::ranges::copy_if(message.parts, std::back_inserter(parts),
                       [](const Part& part) { return is_fact(part, prompts::pinned_tag); });
  parts.push_back(text_part(kept));
  return user_message(std::move(parts));
}

}  // namespace

Recall recall(const Context& context, const std::string& user, std::int64_t session) {
  const UserRow row = context.rows.user(user);
  Recall recalled{.revision = row.revision, .entries = Json::array()};
  Budget budget(context.options.recall_tokens);
  for (const EntryRow& entry : entries_by_weight(context, user)) {
    budget.offer("entries", line_for(entry));
    recalled.entries.push_back(entry_json(context, entry));
  }
  const auto offer_notes = [&](const std::string& section, int layer, int most) {
    for (const NoteRow& note : context.rows.latest_notes(user, layer, most)) {
      budget.offer(section, date_of(note.at_ms) + ' ' + note.text);
    }
  };
  const auto offer_messages = [&](const std::string& section, bool searches, int most) {
    for (const MessageRow& message : context.rows.latest_messages(user, searches, most + 1)) {
      if (message.session == session || most-- == 0) continue;
      budget.offer(section,
                   iso_time(message.at_ms) + ' ' + one_line(message.text, recalled_message_bytes));
    }
  };
  offer_notes("important", layer::important, most_important);
  for (const auto& [dimension, scored] : row.profile.items()) {
    budget.offer("profile", {{dimension, scored["score"]}});
  }
  offer_notes("broad_themes", layer::broad_theme, most_broad_themes);
  offer_notes("themes", layer::theme, most_themes);
  offer_notes("topics", layer::topic, most_topics);
  offer_messages("searches", true, most_searches);
  offer_messages("messages", false, most_messages);
  recalled.message = budget.message();
  return recalled;
}

SessionState start_epoch(const Context& context, const std::string& user, SessionState session) {
  const Recall recalled = recall(context, user, session.serial);
  const std::vector<std::string> forgotten = forgotten_since(context, user, session);
  History history;
  if (!recalled.message.empty()) {
    history = history.with({.role = Role::user, .content = recalled.message});
  }
  for (const Message* message : session.history.messages()) {
    if (prompts::is_opening(*message, memory_tag)) continue;
    if (auto kept = forgotten.empty() ? std::optional(*message) : scrubbed(*message, forgotten)) {
      // A provider may bind its reasoning to the messages before it, which have now changed.
      kept->opaque.clear();
      for (ToolCall& call : kept->calls) call.opaque.clear();
      history = history.with(*kept);
    }
  }
  if (!forgotten.empty() && context.policy.forget_in_state) {
    Json state = *session.state;
    context.policy.forget_in_state(state, forgotten);
    session.state = Value(std::move(state));
  }
  session.epoch += session.history.empty() ? 0 : 1;
  session.history = std::move(history);
  session.memory = Value(recalled.entries);
  session.memory_revision = recalled.revision;
  return session;
}

void erase_old_messages(const Context& context, UnixMs time) {
  context.rows.erase_old_messages(time, false, most_messages);
  context.rows.erase_old_messages(time, true, most_searches);
}

Json describe_user(const Context& context, const std::string& user, bool in_full) {
  Json json{{"user", user},
            {"preferences", Json::array()},
            {"facts", Json::array()},
            {"agreements", Json::array()}};
  for (const EntryRow& entry : entries_by_weight(context, user)) {
    const Key key = Key::parse(entry.key).value();
    json[key.is_preference() ? "preferences" : key.stance + 's'].push_back(
        entry_json(context, entry));
  }
  json["important"] = timed_texts(context.rows.latest_notes(user, layer::important, all));
  json["broad_themes"] = timed_texts(context.rows.latest_notes(user, layer::broad_theme, all));
  json["themes"] = timed_texts(context.rows.latest_notes(user, layer::theme, all));
  json["topics"] =
      timed_texts(context.rows.latest_notes(user, layer::topic, in_full ? all : most_topics));
  const UserRow row = context.rows.user(user);
  json["profile"] = row.profile;
  json["sessions_to_curate"] = count_queued(context, user);
  if (!in_full) return json;
  json["version"] = 1;
  json["messages"] = timed_texts(context.rows.latest_messages(user, false, all));
  json["searches"] = timed_texts(context.rows.latest_messages(user, true, all));
  json["forgotten"] = Json::array();
  for (const auto& tombstone : row.tombstones.items()) json["forgotten"].push_back(tombstone.key());
  return json;
}

}  // namespace tine::memory
