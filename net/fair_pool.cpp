#include "net/fair_pool.hpp"

namespace tine::net {

bool FairPool::post(const std::string& lane, Task task, std::size_t most_waiting) {
  const std::scoped_lock lock(mutex_);
  auto& [waiting, places] = lanes_[lane];
  if (waiting.size() >= most_waiting) return false;
  waiting.push_back(std::move(task));
  if (places == per_lane_) return true;
  ++places;
  queue(lane);
  return true;
}

void FairPool::queue(const std::string& lane) {
  if (pool_ == nullptr) pool_ = &started_.emplace(threads_, 0);
  pool_->post([this, lane] { serve(lane); });
}

void FairPool::serve(const std::string& name) {
  std::unique_lock lock(mutex_);
  Lane& lane = lanes_.at(name);
  if (!lane.waiting.empty()) {
    Task task = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
  if (!lane.waiting.empty()) return queue(name);
  if (--lane.places == 0) lanes_.erase(name);
}

}  // namespace tine::net
