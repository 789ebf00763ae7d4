#include "actors/live/children.hpp"

namespace tine::live {

Children::~Children() {
  for (const auto& [id, child] : children_) {
    if (child.address) child.address(Stop{{ErrorCode::cancelled, "its parent ended"}});
  }
}

void Children::start(Spawn effect) {
  admit(effect.child, {.start = std::make_unique<Event>(std::move(effect.start))});
}

void Children::resume(std::shared_ptr<replay::Suspended> child) {
  const AgentId id = child->machine->id();
  admit(id, {.suspended = std::move(child)});
}

void Children::admit(const AgentId& id, Child child) {
  const bool is_row = turn_.is_row(id);
  if (is_row && !turn_.throttle()->is_wanted(id.index()))
    return links_.self(ChildCrashed{id, {ErrorCode::cancelled, "the job has taken this row back"}});
  Child& kept = children_[id] = std::move(child);
  if (!is_row) return spawn(id);
  kept.place = turn_.throttle()->admit_row(turn_.services().loop, id, [this, id] {
    if (!turn_.is_halted()) spawn(id);
  });
}

void Children::spawn(const AgentId& id) {
  Child& child = children_.at(id);
  if (child.address) return;
  child.address = links_.spawn(id, std::move(child.suspended));
  if (child.start) child.address(std::move(*std::exchange(child.start, nullptr)));
}

void Children::stop(StopChild effect) {
  const auto child = children_.find(effect.child);
  if (child == children_.end()) return;
  spawn(effect.child);
  child->second.address(Stop{std::move(effect.reason)});
}

}  // namespace tine::live
