#include "server/readiness.hpp"

#include <fstream>

namespace tine::server {

void Readiness::ask(std::function<void(const std::string&)> on_known) {
  using namespace std::chrono_literals;
  answering_.post([this, on_known = std::move(on_known)] {
    std::unique_lock lock(mutex_);
    if (!is_trying_ && Clock::now() > last_try_ + 200ms) {
      is_trying_ = true;
      last_try_ = Clock::now();
      trying_.post([this] {
        std::string trouble = try_to_write();
        const std::scoped_lock relock(mutex_);
        trouble_ = std::move(trouble);
        is_trying_ = false;
        tried_.notify_all();
      });
    }
    const bool is_known = tried_.wait_until(lock, last_try_ + 1s, [this] { return !is_trying_; });
    on_known(is_known ? trouble_ : "the database does not answer, or is locked");
  });
}

std::string Readiness::try_to_write() const {
  try {
    database_->write_for("\n", [](Transaction&) {});
  } catch (const std::exception&) {
    return "the database cannot be written";
  }
  if (folder_.empty()) return "";
  const std::filesystem::path file = folder_ / "ready.tmp";
  const bool has_room = (std::ofstream(file) << std::string(4096, '\n') << std::flush).good();
  std::error_code ignored;
  std::filesystem::remove(file, ignored);
  return has_room ? "" : "the data folder cannot be written";
}

}  // namespace tine::server
