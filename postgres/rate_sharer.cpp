#include "postgres/rate_sharer.hpp"

#include <condition_variable>

namespace tine::postgres {
namespace {

constexpr int counts_per_lease = 4;

constexpr std::string_view count_others = R"(
    WITH swept AS (DELETE FROM members WHERE until < now() AND id != $1),
    renewed AS (
      INSERT INTO members VALUES ($1, $2, now() + $3 * interval '1 millisecond')
      ON CONFLICT (id) DO UPDATE SET until = excluded.until)
    SELECT count(*) FROM members WHERE provider = $2 AND until >= now() AND id != $1)";

/// While the server is away the last count stands, and a row that is left behind runs out.
bool tolerating_failure(const std::function<void()>& work) try {
  work();
  return true;
} catch (const Exception&) {
  return false;
}

}  // namespace

RateSharer::RateSharer(std::shared_ptr<Database> database, std::string provider,
                       std::function<void(int)> on_count)
    : database_(std::move(database)),
      provider_(std::move(provider)),
      on_count_(std::move(on_count)) {
  count();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    while (!never.wait_for(lock, stop, database_->lease() / counts_per_lease,
                           [&] { return stop.stop_requested(); })) {
      tolerating_failure([this] { count(); });
    }
  });
}

RateSharer::~RateSharer() {
  thread_ = {};
  tolerating_failure([this] { database_->run("DELETE FROM members WHERE id = ?", {id_}); });
}

void RateSharer::count() const {
  on_count_(1 + static_cast<int>(
                    database_->number(count_others, {id_, provider_, database_->lease().count()})));
}

}  // namespace tine::postgres
