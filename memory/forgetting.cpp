#include "memory/forgetting.hpp"

#include <algorithm>
#include <set>

#include "memory/entries.hpp"
#include "memory/phrases.hpp"
#include "protocols/text.hpp"
#include "tine/error.hpp"

namespace tine::memory {
namespace {

/// Everything that points at what is being forgotten.
struct Trail {
  std::set<std::string> slugs;
  std::vector<std::string> keywords;
  std::set<std::int64_t> sessions;
  std::set<std::int64_t> notes;

  void add(const EntryRow& entry) {
    slugs.insert(Key::parse(entry.key)->slug);
    keywords.insert(keywords.end(), entry.keywords.begin(), entry.keywords.end());
    sessions.insert(entry.sessions.begin(), entry.sessions.end());
  }

  template <class Ids>
  bool rests_on_it(std::string_view text, const Ids& sources) const {
    return mentions(text, keywords) ||
           std::ranges::any_of(sources, [this](std::int64_t id) { return notes.contains(id); });
  }
};

/// From the bottom up, so that a theme goes with any topic that it sums up. Returns their number.
int erase_notes(const Context& context, const std::string& user, Trail& trail) {
  int erased = 0;
  for (const int layer : {layer::topic, layer::theme, layer::broad_theme, layer::important}) {
    for (const NoteRow& note : context.rows.latest_notes(user, layer, all)) {
      if (!trail.notes.contains(note.id) && !trail.sessions.contains(note.session) &&
          !trail.rests_on_it(note.text, note.sources)) {
        continue;
      }
      trail.notes.insert(note.id);
      context.rows.erase(note);
      ++erased;
    }
  }
  return erased;
}

/// Leaves tombstones, takes out the scores that rested on it, and raises the user's revision.
void close_trail(const Context& context, UserRow row, const Trail& trail) {
  for (const std::string& slug : trail.slugs) {
    row.tombstones[slug] = {{"message", context.rows.last_message_id()},
                            {"revision", row.revision + 1}};
  }
  for (const std::string& dimension : context.policy.dimensions) {
    if (!row.profile.contains(dimension)) continue;
    const Json& scored = row.profile[dimension];
    if (trail.rests_on_it(scored.value("reason", ""),
                          scored.value("notes", std::vector<std::int64_t>()))) {
      row.profile.erase(dimension);
    }
  }
  ++row.revision;
  context.rows.put(row);
}

void redact_messages(const Context& context, const std::string& user, const Trail& trail) {
  for (const bool searches : {false, true}) {
    for (MessageRow& message : context.rows.latest_messages(user, searches, all)) {
      if (!mentions(message.text, trail.keywords)) continue;
      message.text = redacted(message.text, trail.keywords);
      message.text.empty() ? context.rows.erase(message) : context.rows.put(message);
    }
  }
}

/// "I am allergic to nickel and wool" is also the quote of wool.
void redact_entries(const Context& context, const std::string& user, const Trail& trail) {
  for (EntryRow& entry : context.rows.entries(user)) {
    if (trail.slugs.contains(Key::parse(entry.key)->slug)) continue;
    if (mentions(entry.quote, trail.keywords)) entry.quote = redacted(entry.quote, trail.keywords);
    if (mentions(entry.text, trail.keywords)) entry.text = entry.key;
    context.rows.put(entry);
  }
}

/// In a topic, or in a message that the curator has yet to read.
bool has_other_traces(const Context& context, const std::string& user, const std::string& word) {
  constexpr std::size_t shortest_bytes = 3;
  const auto subject = context.policy.subject_of ? context.policy.subject_of(word) : std::nullopt;
  const std::vector<std::string> keywords = subject ? subject->keywords : std::vector{word};
  const auto mentions_it = [&](const auto& row) { return mentions(row.text, keywords); };
  const auto has_it_unread = [&](const SessionRow& session) {
    return std::ranges::any_of(context.rows.unread_messages(session, all), mentions_it);
  };
  return word.size() >= shortest_bytes &&
         (std::ranges::any_of(context.rows.queued_sessions(user), has_it_unread) ||
          std::ranges::any_of(context.rows.latest_notes(user, layer::topic, all), mentions_it));
}

}  // namespace

std::string remember(const Context& context, const std::string& user, const Statement& statement) {
  std::optional<EntryRow> entry = make_entry(context, user, statement);
  if (!entry) {
    throw Exception(ErrorCode::bad_input,
                    "a key looks like dislike:material:plastic, not " + one_line(statement.key));
  }
  entry->quote = entry->text;
  entry->message = context.rows.last_message_id();
  // Unlike a repeated remark, an edit may also weaken or narrow what was stored.
  context.rows.erase(*entry);
  if (const auto refusal = keep(context, *entry)) throw Exception(ErrorCode::bad_input, *refusal);
  UserRow row = context.rows.user(user);
  ++row.revision;
  context.rows.put(row);
  return entry->key;
}

std::vector<std::string> forget(const Context& context, const std::string& user,
                                const std::string& what) {
  const auto key = Key::parse(what);
  const std::string word = key ? replace_all(key->slug, "_", " ") : normalised(trim(what));
  const std::vector<EntryRow> entries = context.rows.entries(user);
  const bool is_exact = key && std::ranges::count(entries, key->text(), &EntryRow::key) > 0;

  Trail trail;
  std::vector<std::string> keys;
  for (const EntryRow& entry : entries) {
    const Key own = Key::parse(entry.key).value();
    const bool on_subject = std::ranges::count(entry.keywords, word) > 0 ||
                            find_word(replace_all(own.slug, "_", " "), word) != std::string::npos;
    // An exact key spares its opposite, but takes a fact that restates the preference.
    const bool restates = on_subject && key && key->is_preference() && !own.is_preference();
    if (is_exact ? entry.key != key->text() && !restates : !on_subject) continue;
    trail.add(entry);
    keys.push_back(entry.key);
    context.rows.erase(entry);
  }
  if (keys.empty()) {
    if (!has_other_traces(context, user, word)) return {};
    trail.keywords.push_back(word);
    if (const auto unlearnt = make_entry(context, user, {"like:other:" + word})) {
      trail.add(*unlearnt);
    }
    keys.push_back(word);
  }
  redact_entries(context, user, trail);
  erase_notes(context, user, trail);
  redact_messages(context, user, trail);
  close_trail(context, context.rows.user(user), trail);
  return keys;
}

bool forget_note(const Context& context, const std::string& user, std::int64_t id) {
  Trail trail{.notes = {id}};
  if (erase_notes(context, user, trail) == 0) return false;
  close_trail(context, context.rows.user(user), trail);
  return true;
}

bool forget_message(const Context& context, const std::string& user, std::int64_t id) {
  for (const bool searches : {false, true}) {
    for (const MessageRow& message : context.rows.latest_messages(user, searches, all)) {
      if (message.id != id) continue;
      context.rows.erase(message);
      close_trail(context, context.rows.user(user), {});
      return true;
    }
  }
  return false;
}

bool forget_score(const Context& context, const std::string& user, const std::string& dimension) {
  UserRow row = context.rows.user(user);
  if (row.profile.erase(dimension) == 0) return false;
  close_trail(context, std::move(row), {});
  return true;
}

void forget_all(const Context& context, const std::string& user) {
  Trail trail;
  for (const EntryRow& entry : context.rows.entries(user)) {
    trail.add(entry);
    context.rows.erase(entry);
  }
  for (const int layer : {layer::topic, layer::theme, layer::broad_theme, layer::important}) {
    for (const NoteRow& note : context.rows.latest_notes(user, layer, all))
      context.rows.erase(note);
  }
  for (const bool searches : {false, true}) {
    for (const MessageRow& message : context.rows.latest_messages(user, searches, all))
      context.rows.erase(message);
  }
  UserRow row = context.rows.user(user);
  row.profile = Json::object();
  row.unscored.clear();
  // With the messages gone, only a session could bring back what a tombstone names.
  if (context.rows.sessions(user).empty()) {
    row.tombstones = Json::object();
    trail.slugs.clear();
  }
  close_trail(context, std::move(row), trail);
}

std::vector<std::string> forgotten_words(const Context& context, const UserRow& user,
                                         const std::string& clock, std::int64_t after) {
  Trail trail;
  for (const auto& [slug, tombstone] : user.tombstones.items()) {
    if (tombstone.at(clock) > after) {
      trail.add(make_entry(context, user.user, {"like:other:" + slug}).value());
    }
  }
  return trail.keywords;
}

}  // namespace tine::memory
