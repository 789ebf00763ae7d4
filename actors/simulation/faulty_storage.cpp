#include "actors/simulation/faulty_storage.hpp"

#include "tine/journal.hpp"
#include "tine/store.hpp"

namespace tine::simulation {
namespace {

struct FaultyJournal final : Journal {
  FaultyJournal(std::unique_ptr<Journal> real, StorageFaults given)
      : inner(std::move(real)), faults(std::move(given)) {}

  std::string location() const override { return inner->location(); }
  std::uint64_t size() const override { return inner->size(); }
  std::string read(std::uint64_t position, std::size_t bytes) const override {
    return inner->read(position, bytes);
  }
  void append(std::string_view bytes) override {
    faults.before_write();
    inner->append(bytes);
  }
  void truncate(std::uint64_t size) override { inner->truncate(size); }
  void sync() override { inner->sync(); }
  void set_failed(bool has_failed) noexcept override {
    if (!faults.has_crashed()) inner->set_failed(has_failed);
  }
  bool has_failed() const override { return inner->has_failed(); }

  std::unique_ptr<Journal> inner;
  StorageFaults faults;
};

struct FaultyJournals final : JournalStore {
  FaultyJournals(std::shared_ptr<JournalStore> real, StorageFaults given)
      : inner(std::move(real)), faults(std::move(given)) {}

  std::unique_ptr<Journal> open(const std::string& session, bool named) override {
    return std::make_unique<FaultyJournal>(inner->open(session, named), faults);
  }
  std::unique_ptr<const Journal> peek(const std::string& session) override {
    return inner->peek(session);
  }
  void erase(const std::string& session) override { inner->erase(session); }
  std::vector<std::string> idle_since(std::int64_t unix_ms) override {
    return inner->idle_since(unix_ms);
  }

  std::shared_ptr<JournalStore> inner;
  StorageFaults faults;
};

struct FaultyStore final : Store {
  FaultyStore(std::shared_ptr<Store> real, StorageFaults given)
      : inner(std::move(real)), faults(std::move(given)) {}

  void read(const Work& work) override { inner->read(work); }
  void write(const Work& work) override {
    faults.before_write();
    inner->write(work);
  }
  void scrub() override { inner->scrub(); }

  std::shared_ptr<Store> inner;
  StorageFaults faults;
};

}  // namespace

Storage with_faults(const Storage& inner, const StorageFaults& faults) {
  return {std::make_shared<FaultyJournals>(inner.traces, faults), inner.curator_traces,
          std::make_shared<FaultyStore>(inner.database, faults)};
}

}  // namespace tine::simulation
