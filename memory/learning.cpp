#include "memory/learning.hpp"

#include <algorithm>
#include <ranges>

#include "memory/entries.hpp"
#include "memory/forgetting.hpp"
#include "memory/phrases.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::memory {
namespace {

constexpr int max_messages = 40;
constexpr std::size_t max_message_bytes = std::size_t{24} * 1024;
constexpr std::size_t max_known = 100;
constexpr std::size_t max_proposals = 50;
constexpr std::size_t max_topic_characters = 50;

std::vector<std::string> words_in(const Json& json) {
  std::vector<std::string> words;
  for (const Json& word : json) {
    if (word.is_string()) words.push_back(word);
  }
  return words;
}

/// A session keeps its topic once that has gone into a theme.
std::optional<NoteRow> topic_of(const Context& context, const SessionRow& session) {
  const std::vector<NoteRow> topics = context.rows.latest_notes(session.user, layer::topic, all);
  const auto own = std::ranges::find(topics, session.id, &NoteRow::session);
  return own == topics.end() ? std::nullopt : std::optional(*own);
}

void set_topic(const Context& context, const SessionRow& session, std::string_view text) {
  NoteRow topic =
      topic_of(context, session).value_or(NoteRow{.user = session.user, .session = session.id});
  topic.text = trim(clip_characters(one_line(text), max_topic_characters));
  topic.at_ms = session.active_ms;
  if (!topic.text.empty() && !topic.clustered) context.rows.put(topic);
}

/// Within one category, where the user names both preferences or a fact has changed.
bool may_supersede(const EntryRow& entry, const EntryRow& old, std::string_view quote) {
  const Key key = Key::parse(entry.key).value();
  const Key old_key = Key::parse(old.key).value();
  if (old.message > entry.message || key.is_preference() != old_key.is_preference()) return false;
  const auto is_figure = [](const Key& fact) {
    return fact.slug.find_first_not_of("0123456789.") == std::string::npos;
  };
  const bool has_changed =
      !key.is_preference() && (tells_of_a_change(quote) || (is_figure(key) && is_figure(old_key)));
  return key.category == old_key.category && (has_changed || mentions(quote, old.keywords));
}

/// The model chose the keywords, so an English quote must also hold the start of the slug.
bool is_about(const Context& context, const std::string& quote, const EntryRow& entry) {
  constexpr std::size_t stem_bytes = 4;
  const Key key = Key::parse(entry.key).value();
  const bool is_ascii = std::ranges::all_of(quote, [](unsigned char c) { return c < 0x80; });
  const bool has_stem = normalised(quote).find(key.slug.substr(
                            0, std::min(stem_bytes, key.slug.find('_')))) != std::string::npos;
  return mentions(quote, entry.keywords) &&
         (has_stem || !is_ascii || !key.is_preference() ||
          (context.policy.subject_of && context.policy.subject_of(key.slug)));
}

/// One proposed memory, on its way through the checks.
class Proposal {
 public:
  Proposal(const Context& context, const SessionRow& session, std::span<const MessageRow> messages,
           const Json& json)
      : context_(context), json_(json), quote_(trim(text_member(json, "quote"))) {
    entry_ = make_entry(context, session.user,
                        {.key = text_member(json, "key"),
                         .text = text_member(json, "text"),
                         .hard = text_member(json, "strength") == "hard",
                         .keywords = words_in(member(json, "keywords")),
                         .scope = words_in(member(json, "scope"))});
    for (const MessageRow& message : messages) {
      if (normalised(message.text).find(normalised(quote_)) != std::string::npos) {
        source_ = &message;
      }
    }
  }

  Json decide() {
    std::optional<std::string> refusal = find_fault();
    if (!refusal && member(json_, "retract") == true) return retract();
    if (!refusal) {
      entry_->quote = one_line(quote_);
      entry_->at_ms = source_->at_ms;
      entry_->message = source_->id;
      entry_->sessions = {source_->session};
      refusal = keep(context_, *entry_);
    }
    if (refusal) return {{"key", text_member(json_, "key")}, {"refused", *refusal}};
    Json verdict{{"key", entry_->key}, {"kept", true}};
    if (!supersede()) verdict["not_superseded"] = text_member(json_, "supersedes");
    return verdict;
  }

 private:
  std::optional<std::string> find_fault() const {
    if (!entry_) return "the key is not stance:category:english_slug";
    if (quote_.empty() || source_ == nullptr) return "the user did not write that quote";
    if (!is_about(context_, quote_, *entry_)) return "the quote is about something else";
    if (is_for_now(source_->text, quote_, entry_->keywords)) return "it was meant for now only";
    const UserRow user = context_.rows.user(entry_->user);
    if (source_->id <= user.tombstones.value(Key::parse(entry_->key)->slug, Json::object())
                           .value("message", std::int64_t{0})) {
      return "the user had it forgotten";
    }
    return std::nullopt;
  }

  /// "I don't mind it any more" ends a preference, and states no opposite one.
  Json retract() const {
    const std::vector<EntryRow> known = context_.rows.entries(entry_->user);
    const auto old = std::ranges::find(known, entry_->key, &EntryRow::key);
    if (old == known.end() || old->message > source_->id || !tells_of_a_change(quote_) ||
        (!entry_->scope.empty() && entry_->scope != old->scope)) {
      return {{"key", entry_->key}, {"refused", "the quote takes back no such entry"}};
    }
    context_.rows.erase(*old);
    return {{"key", entry_->key}, {"retracted", true}};
  }

  /// False if the model asked for something that is refused.
  bool supersede() const {
    const std::string wanted = text_member(json_, "supersedes");
    const auto key = Key::parse(wanted);
    // `keep` has already settled matters within one subject.
    if (wanted.empty() || (key && key->slug == Key::parse(entry_->key)->slug)) return true;
    const std::vector<EntryRow> known = context_.rows.entries(entry_->user);
    const auto old = std::ranges::find(known, key ? key->text() : "", &EntryRow::key);
    if (old == known.end() || !may_supersede(*entry_, *old, quote_)) return false;
    context_.rows.erase(*old);
    return true;
  }

  const Context& context_;
  const Json& json_;
  std::string quote_;
  std::optional<EntryRow> entry_;
  const MessageRow* source_ = nullptr;
};

}  // namespace

std::vector<MessageRow> next_messages(const Context& context, const SessionRow& session) {
  std::vector<MessageRow> messages = context.rows.unread_messages(session, max_messages);
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < messages.size() && bytes < max_message_bytes; ++count) {
    bytes += messages[count].text.size();
  }
  messages.resize(count);
  return messages;
}

Json learning_input(const Context& context, const SessionRow& session,
                    std::span<const MessageRow> messages) {
  Json input{{"guidance", context.policy.guidance}, {"known", Json::array()}};
  for (const MessageRow& message : messages) input["messages"].push_back(message.text);
  const std::vector<EntryRow> known = entries_by_weight(context, session.user);
  for (const EntryRow& entry : known | std::views::take(max_known)) {
    input["known"].push_back({{"key", entry.key}, {"text", entry.text}});
  }
  if (const auto topic = topic_of(context, session)) input["topic_so_far"] = topic->text;
  return input;
}

Json learn(const Context& context, const SessionRow& session, std::span<const MessageRow> messages,
           const Json& proposal) {
  Json verdicts = Json::array();
  for (const Json& memory : member(proposal, "memories")) {
    if (verdicts.size() == max_proposals) break;
    verdicts.push_back(Proposal(context, session, messages, memory).decide());
  }
  const std::string topic = text_member(proposal, "topic");
  const auto forgotten =
      forgotten_words(context, context.rows.user(session.user), "message", messages.front().id - 1);
  if (!mentions(topic, forgotten)) set_topic(context, session, topic);
  return verdicts;
}

}  // namespace tine::memory
