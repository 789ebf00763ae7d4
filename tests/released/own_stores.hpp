#pragma once

// A user's own stores, in memory, written against release 7701e4d. They must compile unchanged.

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include <tine/error.hpp>
#include <tine/journal.hpp>
#include <tine/store.hpp>

namespace own {

struct File {
  std::mutex mutex;
  std::string bytes;
  std::atomic<bool> locked = false;
};

class Journal : public tine::Journal {
 public:
  Journal(std::shared_ptr<File> file, bool writes) : file_(std::move(file)), writes_(writes) {}
  ~Journal() override {
    if (writes_) file_->locked = false;
  }

  std::string location() const override { return ""; }
  std::uint64_t size() const override {
    const std::scoped_lock lock(file_->mutex);
    return file_->bytes.size();
  }
  std::string read(std::uint64_t position, std::size_t bytes) const override {
    const std::scoped_lock lock(file_->mutex);
    return position < file_->bytes.size() ? file_->bytes.substr(position, bytes) : "";
  }
  void append(std::string_view bytes) override {
    const std::scoped_lock lock(file_->mutex);
    file_->bytes += bytes;
  }
  void truncate(std::uint64_t size) override {
    const std::scoped_lock lock(file_->mutex);
    file_->bytes.resize(size);
  }
  void sync() override {}

 private:
  std::shared_ptr<File> file_;
  bool writes_;
};

class Journals : public tine::JournalStore {
 public:
  std::unique_ptr<tine::Journal> open(const std::string& session, bool /*named*/) override {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<File>& file = files_[session];
    if (!file) file = std::make_shared<File>();
    if (file->locked.exchange(true)) throw tine::Exception(tine::ErrorCode::session_busy, session);
    return std::make_unique<Journal>(file, true);
  }
  std::unique_ptr<const tine::Journal> peek(const std::string& session) override {
    const std::scoped_lock lock(mutex_);
    if (!files_.contains(session)) return nullptr;
    return std::make_unique<Journal>(files_.at(session), false);
  }
  void erase(const std::string& session) override {
    const std::scoped_lock lock(mutex_);
    files_.erase(session);
  }
  std::vector<std::string> idle_since(std::int64_t /*unix_ms*/) override { return {}; }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<File>> files_;
};

class Rows : public tine::Transaction {
 public:
  using Session = tine::SessionRow;
  using Message = tine::MessageRow;
  using Note = tine::NoteRow;
  using Entry = tine::EntryRow;

  void put(Session& row) override { insert(sessions_, row); }
  void put(Message& row) override { insert(messages_, row); }
  void put(Note& row) override { insert(notes_, row); }
  void put(Entry& row) override { entries_[{row.user, row.key}] = row; }
  void put(tine::UserRow& row) override { users_[row.user] = row; }

  void erase(const Message& row) override { messages_.erase(row.id); }
  void erase(const Note& row) override { notes_.erase(row.id); }
  void erase(const Entry& row) override { entries_.erase({row.user, row.key}); }
  void erase_user(const std::string& user) override {
    const auto is_theirs = [&](const auto& pair) { return pair.second.user == user; };
    std::erase_if(sessions_, is_theirs);
    std::erase_if(messages_, is_theirs);
    std::erase_if(notes_, is_theirs);
    std::erase_if(entries_, is_theirs);
    users_.erase(user);
  }

  std::optional<Session> session(std::int64_t id) override {
    if (!sessions_.contains(id)) return std::nullopt;
    return sessions_.at(id);
  }
  std::optional<Session> latest_session(const std::string& name) override {
    const auto rows = newest(sessions_, 1, [&](const Session& row) { return row.name == name; });
    if (rows.empty()) return std::nullopt;
    return rows.front();
  }
  std::vector<Session> sessions(const std::optional<std::string>& user) override {
    return oldest(sessions_, -1, [&](const Session& row) { return !user || row.user == *user; });
  }
  std::vector<Session> queued_sessions(const std::string& user) override {
    return oldest(sessions_, -1,
                  [&](const Session& row) { return row.user == user && row.due_ms; });
  }
  std::vector<Session> sessions_due(tine::UnixMs now, bool has_model, int most) override {
    return oldest(sessions_, most, [&](const Session& row) {
      return row.due_ms && *row.due_ms <= now && (has_model || !row.needs_model);
    });
  }
  std::vector<Session> sessions_past_expiry(tine::UnixMs now, int most) override {
    return oldest(sessions_, most,
                  [&](const Session& row) { return !row.ended_ms && row.expires_ms <= now; });
  }
  std::vector<Session> sessions_unannounced(int most) override {
    return oldest(sessions_, most, [](const Session& row) { return row.unannounced; });
  }
  std::optional<tine::UnixMs> next_deadline(tine::UnixMs now) override {
    std::optional<tine::UnixMs> next;
    const auto consider = [&](tine::UnixMs time) {
      if (time > now) next = std::min(time, next.value_or(time));
    };
    for (const auto& [id, row] : sessions_) {
      if (row.due_ms) consider(*row.due_ms);
      if (!row.ended_ms) consider(row.expires_ms);
    }
    return next;
  }

  std::vector<Message> unread_messages(const Session& session, int most) override {
    return oldest(messages_, most, [&](const Message& row) {
      return row.session == session.id && row.id > session.read_up_to;
    });
  }
  std::vector<Message> latest_messages(const std::string& user, bool searches, int most) override {
    return newest(messages_, most, [&](const Message& row) {
      return row.user == user && row.is_search == searches;
    });
  }
  std::vector<Note> latest_notes(const std::string& user, int layer, int most) override {
    return newest(notes_, most,
                  [&](const Note& row) { return row.user == user && row.layer == layer; });
  }
  std::vector<Note> unclustered_notes(const std::string& user, int layer, int most) override {
    return oldest(notes_, most, [&](const Note& row) {
      return row.user == user && row.layer == layer && !row.clustered;
    });
  }
  std::int64_t last_message_id() override { return last_id_; }

  std::vector<Entry> entries(const std::string& user) override {
    return oldest(entries_, -1, [&](const Entry& row) { return row.user == user; });
  }
  tine::UserRow user(const std::string& user) override {
    return users_.contains(user) ? users_.at(user) : tine::UserRow{user};
  }

 private:
  template <class Row>
  void insert(std::map<std::int64_t, Row>& table, Row& row) {
    if (row.id == 0) row.id = ++last_id_;
    table[row.id] = row;
  }

  template <class Key, class Row, class Test>
  static std::vector<Row> oldest(const std::map<Key, Row>& table, int most, const Test& test) {
    std::vector<Row> rows;
    for (const auto& [key, row] : table) {
      if (std::ssize(rows) != most && test(row)) rows.push_back(row);
    }
    return rows;
  }

  template <class Key, class Row, class Test>
  static std::vector<Row> newest(const std::map<Key, Row>& table, int most, const Test& test) {
    std::vector<Row> rows = oldest(table, -1, test);
    std::reverse(rows.begin(), rows.end());
    if (most >= 0 && std::ssize(rows) > most) rows.resize(most);
    return rows;
  }

  std::int64_t last_id_ = 0;
  std::map<std::int64_t, Session> sessions_;
  std::map<std::int64_t, Message> messages_;
  std::map<std::int64_t, Note> notes_;
  std::map<std::pair<std::string, std::string>, Entry> entries_;
  std::map<std::string, tine::UserRow> users_;
};

class Store : public tine::Store {
 public:
  void read(const Work& work) override {
    const std::scoped_lock lock(mutex_);
    work(rows_);
  }
  void write(const Work& work) override {
    const std::scoped_lock lock(mutex_);
    Rows draft = rows_;
    work(draft);
    rows_ = draft;
  }
  void scrub() override {}

 private:
  std::mutex mutex_;
  Rows rows_;
};

}  // namespace own
