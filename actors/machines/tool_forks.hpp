#pragma once

#include <list>

#include "actors/machines/fork.hpp"

namespace tine {

/// The forks that an agent's tools have started in its reply in hand. Each is kept until its tool
/// has ended, since a resume runs the tool again and it then asks for the same ones.
class ToolForks {
 public:
  /// False if it is a new one, which the caller starts.
  bool repeat(const ToolForked& event);
  void add(const ToolForked& event, std::unique_ptr<ForkMachine> fork);

  /// The fork whose event that is; or null.
  template <class Input>
  ForkMachine* take(const Input& event, Outbox& out) {
    for (Entry& entry : entries_) {
      if (entry.fork->take(event, out)) return entry.fork.get();
    }
    return nullptr;
  }

  /// Gives each joined fork to its tool, and stops those whose tool has ended.
  void go_on(Outbox& out);
  bool empty() const { return entries_.empty(); }

 private:
  struct Entry {
    EffectId run;
    std::string name;
    std::unique_ptr<ForkMachine> fork;
    bool is_awaited = true;
    bool is_stopped = false;
  };

  std::list<Entry> entries_;
};

}  // namespace tine
