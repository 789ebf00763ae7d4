#pragma once

#include <functional>
#include <mutex>
#include <random>

#include "postgres/connection.hpp"
#include "tine/cluster.hpp"

namespace tine::postgres {

/// Tine's schema in one database, and the connections to it. Any thread may use it. Work that is
/// interrupted runs again until `store_wait_s` has passed, so it must be safe to repeat.
class Database final : public memory::Sql {
 public:
  using Work = std::function<void(Connection&)>;

  /// Creates the schema, or brings it to this version. Throws at once if the server is away, and
  /// changes nothing if the schema is newer.
  Database(std::string url, const ClusterOptions& options);

  void with_connection(const Work& work);
  /// A transaction that runs alone among those of all processes, and takes effect once.
  void write_alone(const Work& work);
  /// Likewise, but it waits only for those of the same owner. The lock comes with its first read.
  void write_for(const std::string& owner, const Work& work);

  std::vector<Cells> run(std::string_view sql, const Cells& arguments) override;
  [[noreturn]] void refuse(std::string_view why) const override;

  bool is_shared() const override { return true; }

  std::chrono::milliseconds lease() const { return lease_; }

 private:
  void write(const Work& lock, const Work& work);
  std::unique_ptr<Connection> take_connection();
  void give_back(std::unique_ptr<Connection> connection);

  const std::string url_;
  const std::chrono::milliseconds lease_;
  const std::chrono::milliseconds wait_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

/// Positive.
inline std::int64_t random_token() {
  thread_local std::random_device random;
  return std::uniform_int_distribution<std::int64_t>(1)(random);
}

}  // namespace tine::postgres
