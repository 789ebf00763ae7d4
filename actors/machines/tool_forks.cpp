#include "actors/machines/tool_forks.hpp"

namespace tine {

bool ToolForks::repeat(const ToolForked& event) {
  for (Entry& entry : entries_) {
    if (entry.run != event.run || entry.name != event.name) continue;
    entry.is_awaited = true;
    return true;
  }
  return false;
}

void ToolForks::add(const ToolForked& event, std::unique_ptr<ForkMachine> fork) {
  entries_.push_back({event.run, event.name, std::move(fork)});
}

void ToolForks::go_on(Outbox& out) {
  for (Entry& entry : entries_) {
    if (!out.awaits(entry.run)) {
      if (!std::exchange(entry.is_stopped, true))
        entry.fork->stop({ErrorCode::cancelled, "the tool that forked has ended"}, out);
    } else if (entry.fork->joined() && std::exchange(entry.is_awaited, false)) {
      out.tell(GiveForks{entry.run, entry.name, entry.fork->forks()});
    }
  }
  entries_.remove_if([](const Entry& entry) { return entry.is_stopped && entry.fork->joined(); });
}

}  // namespace tine
