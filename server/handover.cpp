#include "server/handover.hpp"

namespace tine::server {

std::shared_ptr<const Journal> Handover::hold(const std::string& session) {
  std::unique_ptr<Journal> journal = traces_->open(session, true);
  const Journal* view = journal.get();
  {
    const std::scoped_lock lock(mutex_);
    held_[{std::this_thread::get_id(), session}] = std::move(journal);
  }
  return {view, [this, session](const Journal*) { take(session); }};
}

std::unique_ptr<Journal> Handover::open(const std::string& session, bool named) {
  std::unique_ptr<Journal> journal = take(session);
  return journal ? std::move(journal) : traces_->open(session, named);
}

std::unique_ptr<Journal> Handover::take(const std::string& session) {
  const std::scoped_lock lock(mutex_);
  auto entry = held_.extract({std::this_thread::get_id(), session});
  return entry.empty() ? nullptr : std::move(entry.mapped());
}

}  // namespace tine::server
