#include "memory/sql_rows.hpp"

#include <boost/describe/class.hpp>
#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/reflect.hpp"

namespace tine {

// Each field is the column of the same name.
BOOST_DESCRIBE_STRUCT(SessionRow, (),
                      (id, name, user, opened_ms, reuses_name, active_ms, expires_ms, turns,
                       ended_ms, expired, unannounced, due_ms, failures, needs_model, read_up_to))
BOOST_DESCRIBE_STRUCT(MessageRow, (), (id, user, session, at_ms, is_search, text))
BOOST_DESCRIBE_STRUCT(EntryRow, (),
                      (user, key, hard, text, quote, keywords, scope, at_ms, message, sessions))
BOOST_DESCRIBE_STRUCT(NoteRow, (),
                      (id, user, layer, text, at_ms, session, sources, lineage, clustered))
BOOST_DESCRIBE_STRUCT(UserRow, (), (user, revision, tombstones, profile, unscored))

namespace memory {
namespace {

template <class Row>
constexpr std::string_view table = "users";
template <>
constexpr std::string_view table<SessionRow> = "sessions";
template <>
constexpr std::string_view table<MessageRow> = "messages";
template <>
constexpr std::string_view table<EntryRow> = "entries";
template <>
constexpr std::string_view table<NoteRow> = "notes";

template <class Row>
constexpr std::string_view primary_key = "id";
template <>
constexpr std::string_view primary_key<EntryRow> = R"("user", key)";
template <>
constexpr std::string_view primary_key<UserRow> = R"("user")";

/// Lists and objects are stored as JSON text.
template <class T>
Cell to_cell(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_same_v<T, std::optional<std::int64_t>>) {
    return value ? Cell(*value) : Cell();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value;
  } else {
    return dump_json(value);
  }
}

/// Writes `pattern` once for each column from the `first` on, with commas between.
template <class Row>
std::string for_columns(std::string_view pattern, int first = 0) {
  std::vector<std::string> parts;
  const Row row{};
  for_each_field(row, [&](std::string_view name, const auto&) {
    parts.push_back(fmt::format(fmt::runtime(pattern), name));
  });
  return fmt::format("{}", fmt::join(parts.begin() + first, parts.end(), ", "));
}

template <class Row>
std::string insertion(int first_column) {
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", table<Row>,
                     for_columns<Row>(R"("{}")", first_column),
                     for_columns<Row>("?", first_column));
}

int or_all(int most) {
  return most < 0 ? std::numeric_limits<int>::max() : most;
}

class SqlRows final : public Transaction {
 public:
  SqlRows(Sql& sql, std::string_view last_message_id_query)
      : sql_(sql), last_message_id_query_(last_message_id_query) {}

  Sql& sql() const { return sql_; }

  void put(SessionRow& row) override { replace(row); }
  void put(MessageRow& row) override { replace(row); }
  void put(NoteRow& row) override { replace(row); }
  void put(EntryRow& row) override { replace(row); }
  void put(UserRow& row) override { replace(row); }

  void erase(const MessageRow& row) override {
    sql_.send("DELETE FROM messages WHERE id = ?", {row.id});
  }
  void erase(const NoteRow& row) override { sql_.send("DELETE FROM notes WHERE id = ?", {row.id}); }
  void erase(const EntryRow& row) override {
    sql_.send(R"(DELETE FROM entries WHERE "user" = ? AND key = ?)", {row.user, row.key});
  }

  void erase_user(const std::string& user) override {
    for (const auto name :
         {table<SessionRow>, table<MessageRow>, table<EntryRow>, table<NoteRow>, table<UserRow>}) {
      sql_.send(fmt::format(R"(DELETE FROM {} WHERE "user" = ? AND "user" != '')", name), {user});
    }
  }

  std::optional<SessionRow> session(std::int64_t id) override {
    return first(select<SessionRow>("id = ?", id));
  }

  std::optional<SessionRow> latest_session(const std::string& name) override {
    return first(select<SessionRow>("name = ? ORDER BY id DESC LIMIT 1", name));
  }

  std::vector<SessionRow> sessions(const std::optional<std::string>& user) override {
    return user ? select<SessionRow>(R"("user" = ? AND "user" != '' ORDER BY id)", *user)
                : select<SessionRow>("true ORDER BY id");
  }

  std::vector<SessionRow> queued_sessions(const std::string& user) override {
    return select<SessionRow>(R"("user" = ? AND "user" != '' AND due_ms IS NOT NULL)", user);
  }

  std::vector<SessionRow> sessions_due(UnixMs now, bool has_model, int most) override {
    std::vector<SessionRow> due =
        select<SessionRow>("due_ms <= ? AND needs_model <= ? ORDER BY due_ms, id LIMIT ?", now,
                           has_model, or_all(most));
    if (std::ssize(due) < or_all(most)) return due;
    // Each user's first. The index leads from one user to the next, past their backlogs.
    return select<SessionRow>(R"(id IN (
          WITH RECURSIVE waiting (who) AS (
            SELECT (SELECT "user" FROM sessions WHERE due_ms IS NOT NULL ORDER BY "user" LIMIT 1)
            UNION ALL
            SELECT (SELECT "user" FROM sessions WHERE due_ms IS NOT NULL AND "user" > who
                    ORDER BY "user" LIMIT 1) FROM waiting WHERE who IS NOT NULL)
          SELECT (SELECT id FROM sessions WHERE "user" = who AND "user" != '' AND due_ms <= ?
                  AND needs_model <= ? ORDER BY due_ms LIMIT 1) FROM waiting)
        ORDER BY due_ms, id LIMIT ?)",
                              now, has_model, or_all(most));
  }

  std::vector<SessionRow> sessions_past_expiry(UnixMs now, int most) override {
    return select<SessionRow>("ended_ms IS NULL AND expires_ms <= ? LIMIT ?", now, or_all(most));
  }

  std::vector<SessionRow> sessions_unannounced(int most) override {
    return select<SessionRow>("unannounced ORDER BY id LIMIT ?", or_all(most));
  }

  std::optional<UnixMs> next_deadline(UnixMs now) override {
    return number_in(
        sql_.run("SELECT min(at) FROM (SELECT min(due_ms) AS at FROM sessions WHERE due_ms > ?"
                 " UNION ALL SELECT min(expires_ms) FROM sessions WHERE ended_ms IS NULL) AS times",
                 {now})[0][0]);
  }

  std::vector<MessageRow> unread_messages(const SessionRow& session, int most) override {
    return select<MessageRow>("session = ? AND id > ? AND NOT is_search ORDER BY id LIMIT ?",
                              session.id, session.read_up_to, or_all(most));
  }

  std::vector<MessageRow> latest_messages(const std::string& user, bool searches,
                                          int most) override {
    return select<MessageRow>(R"("user" = ? AND is_search = ? ORDER BY id DESC LIMIT ?)", user,
                              searches, or_all(most));
  }

  std::vector<NoteRow> latest_notes(const std::string& user, int layer, int most) override {
    return select<NoteRow>(R"("user" = ? AND layer = ? ORDER BY id DESC LIMIT ?)", user, layer,
                           or_all(most));
  }

  std::vector<NoteRow> unclustered_notes(const std::string& user, int layer, int most) override {
    return select<NoteRow>(R"("user" = ? AND layer = ? AND NOT clustered ORDER BY id LIMIT ?)",
                           user, layer, or_all(most));
  }

  std::int64_t last_message_id() override { return sql_.number(last_message_id_query_); }

  std::vector<EntryRow> entries(const std::string& user) override {
    return select<EntryRow>(R"("user" = ? ORDER BY key)", user);
  }

  UserRow user(const std::string& user) override {
    return first(select<UserRow>(R"("user" = ?)", user)).value_or(UserRow{user});
  }

  std::vector<SessionRow> sessions_done(UnixMs time, std::int64_t after_id, int most) override {
    return select<SessionRow>("id > ? AND ended_ms < ? AND due_ms IS NULL ORDER BY id LIMIT ?",
                              after_id, time, or_all(most));
  }

  void erase_session(const SessionRow& row) override {
    sql_.send("DELETE FROM sessions WHERE id = ?", {row.id});
  }

  void erase_old_messages(UnixMs time, bool searches, int kept) override {
    sql_.send(R"(DELETE FROM messages WHERE id IN (SELECT id FROM (
                  SELECT id, at_ms, session, row_number() OVER (PARTITION BY "user" ORDER BY id DESC) AS place
                  FROM messages WHERE is_search = ?) AS ranked
                WHERE place > ? AND at_ms < ? AND session NOT IN (
                  SELECT id FROM sessions WHERE ended_ms IS NULL OR due_ms IS NOT NULL)))",
              {to_cell(searches), to_cell(kept), time});
  }

 private:
  template <class Row, class... Arguments>
  std::vector<Row> select(std::string_view condition, const Arguments&... arguments) {
    static const std::string start =
        fmt::format("SELECT {} FROM {} WHERE ", for_columns<Row>(R"("{}")"), table<Row>);
    std::vector<Row> rows;
    for (Cells& cells : sql_.run(start + std::string(condition), {to_cell(arguments)...})) {
      auto cell = cells.begin();
      for_each_field(rows.emplace_back(),
                     [&](std::string_view, auto& field) { this->read(*cell++, field); });
    }
    return rows;
  }

  template <class T>
  void read(Cell& cell, T& field) const {
    if constexpr (std::is_integral_v<T>) {
      field = static_cast<T>(number_in(cell).value_or(0));
    } else if constexpr (std::is_same_v<T, std::optional<std::int64_t>>) {
      field = number_in(cell);
    } else if constexpr (std::is_same_v<T, std::string>) {
      field = bytes_in(std::move(cell));
    } else {
      const std::optional<Json> json = parse_json(bytes_in(std::move(cell)));
      if (!json) sql_.refuse("is corrupt, and was left as it is; restore it or move it away");
      field = json->get<T>();
    }
  }

  template <class Row>
  static std::optional<Row> first(std::vector<Row> rows) {
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
  }

  template <class Row>
  void replace(Row& row) {
    Cells cells;
    for_each_field(row,
                   [&](std::string_view, const auto& field) { cells.push_back(to_cell(field)); });
    if constexpr (requires { row.id; }) {
      if (row.id == 0 && sql_.is_shared()) {
        // As a read, it can be made ahead.
        static const std::string next = fmt::format("SELECT nextval('{}_id_seq')", table<Row>);
        cells[0] = row.id = sql_.number(next);
      } else if (row.id == 0) {
        static const std::string add = insertion<Row>(1) + " RETURNING id";
        cells.erase(cells.begin());
        row.id = sql_.number(add, cells);
        return;
      }
    }
    static const std::string add_or_change =
        fmt::format("{} ON CONFLICT ({}) DO UPDATE SET {}", insertion<Row>(0), primary_key<Row>,
                    for_columns<Row>(R"("{0}" = excluded."{0}")", 1));
    sql_.send(add_or_change, cells);
  }

  Sql& sql_;
  std::string_view last_message_id_query_;
};

}  // namespace

std::unique_ptr<Transaction> sql_rows(Sql& sql, std::string_view last_message_id_query) {
  return std::make_unique<SqlRows>(sql, last_message_id_query);
}

Sql* sql_of(Transaction& rows) {
  const auto* ours = dynamic_cast<const SqlRows*>(&rows);
  return ours != nullptr ? &ours->sql() : nullptr;
}

void read_ahead(Transaction& rows, const std::function<void()>& work) {
  if (Sql* sql = sql_of(rows)) sql->read_ahead(work);
}

}  // namespace memory
}  // namespace tine
