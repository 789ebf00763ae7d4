#include "actors/remote/worker_pool.hpp"

#include "actors/remote/placement.hpp"

namespace tine::remote {
namespace {

constexpr std::chrono::seconds rest_after_failure{5};

}  // namespace

void WorkerPool::add(Key key, WorkerLoop worker_loop) {
  worker_loops_[key] = std::make_shared<WorkerLoop>(std::move(worker_loop));
}

void WorkerPool::remove_worker(std::uint64_t worker) {
  std::vector<std::shared_ptr<WorkerLoop>> gone;
  std::erase_if(worker_loops_, [&](const auto& entry) {
    if (entry.first.first == worker) gone.push_back(entry.second);
    return entry.first.first == worker;
  });
  for (const std::shared_ptr<WorkerLoop>& worker_loop : gone) {
    while (!worker_loop->placed.empty()) worker_loop->placed.begin()->second->lose_worker();
  }
}

void WorkerPool::receive(Key key, const std::vector<std::string>& notes) try {
  const auto found = worker_loops_.find(key);
  if (found == worker_loops_.end()) return;
  WorkerLoop& worker_loop = *found->second;
  for (const std::string& text : notes) {
    const Json note = parse_note(text);
    const auto kind = static_cast<Say>(note.at(0).get<int>());
    if (kind == Say::load) worker_loop.others = note.at(2);
    if (kind == Say::give_up)
      worker_loop.rests_until = std::chrono::steady_clock::now() + rest_after_failure;
    // One that was stopped or has moved has another number, so nothing counts twice.
    if (const auto placed = worker_loop.placed.find(note.at(1)); placed != worker_loop.placed.end())
      placed->second->hear(kind, note.at(2));
  }
} catch (const std::exception&) {
  remove_worker(key.first);  // It does not keep to the protocol.
}

std::shared_ptr<WorkerLoop> WorkerPool::least_loaded() const {
  std::shared_ptr<WorkerLoop> best;
  double least = 1;
  for (const auto& [key, worker_loop] : worker_loops_) {
    const double load = static_cast<double>(worker_loop->others + std::ssize(worker_loop->placed)) /
                        static_cast<double>(worker_loop->capacity);
    if (load >= least || std::chrono::steady_clock::now() < worker_loop->rests_until) continue;
    least = load;
    best = worker_loop;
  }
  return best;
}

}  // namespace tine::remote
