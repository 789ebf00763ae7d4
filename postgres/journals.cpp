#include "postgres/journals.hpp"

#include <future>

#include <fmt/format.h>

#include "postgres/journal_writer.hpp"

namespace tine::postgres {
namespace {

constexpr std::uint64_t read_around_bytes = std::uint64_t{128} * 1024;

// With the claim, an attempt whose reply was lost does not lock out the next.
constexpr std::string_view take_lease = R"(
    INSERT INTO journals AS old (kind, name, claim, held, lease_until)
    VALUES (?, ?, ?, true, now() + ? * interval '1 millisecond')
    ON CONFLICT (kind, name) DO UPDATE SET
      fence = old.fence + 1, claim = excluded.claim, held = true, lease_until = excluded.lease_until
    WHERE NOT old.held OR old.lease_until < now() OR old.claim = excluded.claim
    RETURNING id, size, fence)";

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
    if (writer_) store_and_wait(true);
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
    const std::uint64_t position = size_ - unsent_.size();
    writer_->add({lease_, position, std::exchange(unsent_, {}), releases, std::move(on_stored)});
  }

  void confirm_lease() override {
    require_owned(database_->number("SELECT id FROM journals WHERE id = ? AND fence = ?",
                                    {lease_->journal, lease_->fence}));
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

  /// A turn begins by reading single lines that lie near each other.
  void fetch(std::uint64_t from, std::uint64_t to) const {
    from -= std::min(from, read_around_bytes);
    for (Cells& row :
         database_->run(read_chunks, {lease_->journal, static_cast<std::int64_t>(from),
                                      static_cast<std::int64_t>(to + read_around_bytes)})) {
      chunks_[std::get<std::int64_t>(row[0])] = memory::bytes_in(std::move(row[1]));
    }
  }

  std::shared_ptr<Database> database_;
  std::shared_ptr<JournalWriter> writer_;
  std::string location_;
  std::shared_ptr<JournalWriter::Lease> lease_;
  mutable std::map<std::uint64_t, std::string> chunks_;

  std::mutex mutex_;  ///< `sync` may run beside `append`.
  std::uint64_t size_;
  std::string unsent_;
};

class LeasedJournals final : public JournalStore {
 public:
  LeasedJournals(const std::shared_ptr<Database>& database, std::string_view kind)
      : database_(database), writer_(std::make_shared<JournalWriter>(database)), kind_(kind) {}

  std::unique_ptr<Journal> open(const std::string& session, bool /*named*/) override {
    const auto rows =
        database_->run(take_lease, {kind_, session, random_token(), database_->lease().count()});
    if (!rows.empty())
      return std::make_unique<LeasedJournal>(database_, writer_, location_of(kind_, session),
                                             rows[0]);
    throw Exception(ErrorCode::session_busy,
                    fmt::format("session {} is running another turn", session));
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
    std::vector<std::string> sessions;
    for (Cells& row : database_->run(
             "SELECT name FROM journals WHERE kind = ? AND extract(epoch FROM written) * 1000 < ?",
             {kind_, unix_ms})) {
      sessions.push_back(memory::bytes_in(std::move(row[0])));
    }
    return sessions;
  }

 private:
  std::shared_ptr<Database> database_;
  std::shared_ptr<JournalWriter> writer_;
  std::string kind_;
};

}  // namespace

std::unique_ptr<JournalStore> make_journals(const std::shared_ptr<Database>& database,
                                            std::string_view kind) {
  return std::make_unique<LeasedJournals>(database, kind);
}

}  // namespace tine::postgres
