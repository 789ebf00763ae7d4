#include "postgres/journals.hpp"

#include <future>

#include <fmt/format.h>

#include "memory/sql_rows.hpp"
#include "postgres/journal_writer.hpp"
#include "protocols/json.hpp"
#include "trace/journals.hpp"

namespace tine::postgres {
namespace {

constexpr std::uint64_t read_around_bytes = std::uint64_t{128} * 1024;
constexpr std::size_t cached_bytes = std::size_t{4} << 20;

// With the claim, an attempt whose reply was lost does not lock out the next.
constexpr std::string_view take_lease = R"(
    INSERT INTO journals AS old (kind, name, claim, held, lease_until)
    VALUES (?, ?, ?, true, now() + ? * interval '1 millisecond')
    ON CONFLICT (kind, name) DO UPDATE SET
      fence = old.fence + 1, claim = excluded.claim, held = true, lease_until = excluded.lease_until
    WHERE NOT old.held OR old.lease_until < now() OR old.claim = excluded.claim
    RETURNING id, size, fence)";

// A turn begins by reading the first line, and then goes back from the end.
constexpr std::string_view read_ends = R"(
    WITH leased AS (SELECT id, size FROM journals WHERE kind = $1 AND name = $2 AND claim = $3)
    SELECT at, bytes FROM chunks WHERE journal = (SELECT id FROM leased) AND at = 0
    UNION ALL
    SELECT at, bytes FROM chunks WHERE journal = (SELECT id FROM leased)
    AND at > (SELECT greatest(size - 1048576, 0) FROM leased))";

constexpr std::string_view read_chunks = R"(
    SELECT at, bytes FROM chunks WHERE journal = $1 AND at < $3
    AND at >= (SELECT max(at) FROM chunks WHERE journal = $1 AND at <= $2))";

constexpr std::string_view cut_chunks = R"(
    WITH owned AS (UPDATE journals SET size = $3 WHERE id = $1 AND fence = $2 RETURNING id),
    dropped AS (DELETE FROM chunks WHERE journal = (SELECT id FROM owned) AND at >= $3),
    shortened AS (
      UPDATE chunks SET bytes = substring(bytes FOR ($3 - at)::int)
      WHERE journal = (SELECT id FROM owned) AND at < $3 AND at + length(bytes) > $3)
    SELECT id FROM owned)";

class LeasedJournal final : public trace::SharedJournal {
 public:
  /// `row` has the id, the size and the fence. Without a `writer` it is only read.
  LeasedJournal(std::shared_ptr<Database> database, std::shared_ptr<JournalWriter> writer,
                std::string location, const Cells& row)
      : database_(std::move(database)),
        writer_(std::move(writer)),
        location_(std::move(location)),
        lease_(std::make_shared<JournalWriter::Lease>(
            JournalWriter::Lease{std::get<std::int64_t>(row[0]), std::get<std::int64_t>(row[2])})),
        size_(std::get<std::int64_t>(row[1])) {
    if (writer_) writer_->keep(lease_);
  }
  LeasedJournal(const LeasedJournal&) = delete;
  LeasedJournal& operator=(const LeasedJournal&) = delete;
  /// If this fails, the lease runs out by itself.
  ~LeasedJournal() override {
    if (!writer_) return;
    try {
      // A refused request leaves no row.
      if (size_ == 0)
        database_->run("DELETE FROM journals WHERE id = ? AND fence = ? AND size = 0",
                       {lease_->journal, lease_->fence});
      store_and_wait(true);
    } catch (const Exception&) {
      store(true, [](const std::optional<Error>&) {});
    }
  }

  void keep(std::vector<Cells> chunks) const {
    for (Cells& row : chunks) {
      std::string& bytes = chunks_[std::get<std::int64_t>(row[0])];
      bytes = memory::bytes_in(std::move(row[1]));
      fetched_bytes_ += bytes.size();
    }
  }

  std::string location() const override { return location_; }
  std::uint64_t size() const override { return size_; }

  std::string read(std::uint64_t position, std::size_t bytes) const override {
    const std::uint64_t end =
        position + std::min<std::uint64_t>(bytes, size_ - std::min(position, size_));
    std::string text;
    for (std::uint64_t at = position; at < end; at = position + text.size()) {
      if (cached(at).empty()) fetch(at, end);
      if (cached(at).empty()) database_->refuse("no longer has the trace " + location_);
      text += cached(at).substr(0, end - at);
    }
    return text;
  }

  void append(std::string_view bytes) override {
    const std::scoped_lock lock(mutex_);
    unsent_ += bytes;
    size_ += bytes.size();
  }

  void truncate(std::uint64_t size) override {
    sync();
    require_owned(database_->number(
        cut_chunks, {lease_->journal, lease_->fence, static_cast<std::int64_t>(size)}));
    size_ = size;
    chunks_.clear();
  }

  void sync() override {
    if (const auto error = store_and_wait(false)) throw Exception(error->code, error->message);
  }

  void store(bool releases, Stored on_stored) override {
    const std::scoped_lock lock(mutex_);
    // The turn has read what it needs.
    chunks_.clear();
    const std::uint64_t position = size_ - unsent_.size();
    writer_->add({lease_, position, std::exchange(unsent_, {}), releases, std::move(on_stored)});
  }

  bool keep_file(const std::string& id, std::string_view bytes) override {
    database_->run(
        "INSERT INTO files SELECT id, ?, ? FROM journals WHERE id = ? ON CONFLICT DO NOTHING",
        {id, std::string(bytes), lease_->journal});
    return true;
  }

  std::optional<std::string> file(const std::string& id) const override {
    auto rows = database_->run("SELECT bytes FROM files WHERE journal = ? AND id = ?",
                               {lease_->journal, id});
    return rows.empty() ? std::nullopt : std::optional(memory::bytes_in(std::move(rows[0][0])));
  }

  bool has_lease(Transaction& rows) override {
    memory::Sql* own = memory::sql_of(rows);
    memory::Sql& sql = own != nullptr && own->is_shared() ? *own : *database_;
    return sql.number("SELECT id FROM journals WHERE id = ? AND fence = ?",
                      {lease_->journal, lease_->fence}) != 0;
  }

 private:
  static void require_owned(std::int64_t id) {
    if (id == 0) throw Exception(ErrorCode::storage, lost_lease().message);
  }

  std::optional<Error> store_and_wait(bool releases) {
    const auto stored = std::make_shared<std::promise<std::optional<Error>>>();
    store(releases, [stored](std::optional<Error> error) { stored->set_value(std::move(error)); });
    return stored->get_future().get();
  }

  /// From there to the end of its chunk; empty if that has not been fetched.
  std::string_view cached(std::uint64_t position) const {
    const auto after = chunks_.upper_bound(position);
    if (after == chunks_.begin()) return {};
    const auto& [start, bytes] = *std::prev(after);
    return std::string_view(bytes).substr(std::min<std::uint64_t>(position - start, bytes.size()));
  }

  void fetch(std::uint64_t from, std::uint64_t to) const {
    if (fetched_bytes_ > cached_bytes) {
      chunks_.clear();
      fetched_bytes_ = 0;
    }
    // A turn begins by reading single lines that lie near each other.
    const std::uint64_t around = to - from < read_around_bytes ? read_around_bytes : 0;
    from -= std::min(from, around);
    keep(database_->run(read_chunks, {lease_->journal, static_cast<std::int64_t>(from),
                                      static_cast<std::int64_t>(to + around)}));
  }

  std::shared_ptr<Database> database_;
  std::shared_ptr<JournalWriter> writer_;
  std::string location_;
  std::shared_ptr<JournalWriter::Lease> lease_;
  mutable std::map<std::uint64_t, std::string> chunks_;
  mutable std::size_t fetched_bytes_ = 0;

  std::mutex mutex_;  ///< `sync` may run beside `append`.
  std::uint64_t size_;
  std::string unsent_;
};

class LeasedJournals final : public JournalStore, public trace::StrayFinder {
 public:
  LeasedJournals(const std::shared_ptr<Database>& database, std::string_view kind)
      : database_(database), writer_(std::make_shared<JournalWriter>(database)), kind_(kind) {}

  std::unique_ptr<Journal> open(const std::string& session, bool /*named*/) override {
    const std::int64_t claim = random_token();
    std::vector<Cells> lease;
    std::vector<Cells> ends;
    database_->with_connection([&](Connection& connection) {
      const auto take = [&] {
        lease = connection.run(take_lease, {kind_, session, claim, database_->lease().count()});
        ends = connection.run(read_ends, {kind_, session, claim});
      };
      connection.read_ahead(take);
      take();
    });
    if (lease.empty())
      throw Exception(ErrorCode::session_busy,
                      fmt::format("session {} is running another turn", session));
    auto journal =
        std::make_unique<LeasedJournal>(database_, writer_, location_of(kind_, session), lease[0]);
    journal->keep(std::move(ends));
    return journal;
  }

  std::unique_ptr<const Journal> peek(const std::string& session) override {
    const auto rows = database_->run(
        "SELECT id, size, fence FROM journals WHERE kind = ? AND name = ?", {kind_, session});
    if (rows.empty()) return nullptr;
    return std::make_unique<LeasedJournal>(database_, nullptr, location_of(kind_, session),
                                           rows[0]);
  }

  void erase(const std::string& session) override {
    database_->run("DELETE FROM journals WHERE kind = ? AND name = ?", {kind_, session});
  }

  std::vector<std::string> idle_since(std::int64_t unix_ms) override {
    return names_where("extract(epoch FROM written) * 1000 < ?", unix_ms);
  }

  std::vector<std::string> strays_of(const std::string& user) override {
    std::string member = R"(,"user":)";
    append_json_string(member, user);
    return names_where(R"(NOT EXISTS (SELECT FROM sessions WHERE name = journals.name) AND EXISTS (
        SELECT FROM chunks WHERE journal = journals.id AND at = 0
        AND position(?::bytea IN substring(bytes FOR position('\x0a'::bytea IN bytes))) > 0))",
                       member + ',');
  }

 private:
  std::vector<std::string> names_where(const std::string& condition,
                                       const memory::Cell& argument) const {
    std::vector<std::string> sessions;
    for (Cells& row : database_->run("SELECT name FROM journals WHERE kind = ? AND " + condition,
                                     {kind_, argument}))
      sessions.push_back(memory::bytes_in(std::move(row[0])));
    return sessions;
  }

  std::shared_ptr<Database> database_;
  std::shared_ptr<JournalWriter> writer_;
  std::string kind_;
};

}  // namespace

std::unique_ptr<JournalStore> make_journals(const std::shared_ptr<Database>& database,
                                            std::string_view kind) {
  return std::make_unique<LeasedJournals>(database, kind);
}

bool are_leased(const JournalStore& journals) {
  return dynamic_cast<const LeasedJournals*>(&journals) != nullptr;
}

bool is_leased(Database& database, const std::string& session) {
  return database.number(
             "SELECT held AND lease_until >= now() FROM journals WHERE kind = ? AND name = ?",
             {std::string(session_traces), session}) != 0;
}

}  // namespace tine::postgres
