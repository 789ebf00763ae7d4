#pragma once

#include <map>
#include <mutex>

#include "actors/live/request_guard.hpp"
#include "actors/machines/rulebook.hpp"
#include "trace/session_trace.hpp"

namespace tine::live {

/// The prompt, the tools' schemas and the limits that a turn began with, before a deploy. The turn
/// ends under them, so it keeps its one prefix and still replays. Code and model are today's.
struct Edition {
  explicit Edition(Blueprint blueprint)
      : rulebook(std::move(blueprint)), preamble(rulebook.blueprint()) {}

  const Rulebook rulebook;
  const trace::Preamble preamble;
  mutable PrefixGuard prefix_guard;
};

/// Any thread may use it. Each lasts as long as this does.
class Editions {
 public:
  explicit Editions(const Rulebook& today) : today_(today) {}

  const Rulebook& today() const { return today_; }
  const Edition& of(Blueprint recorded);
  const Edition& of_today();

 private:
  const Rulebook& today_;
  std::mutex mutex_;
  std::once_flag made_today_;
  const Edition* of_today_ = nullptr;
  std::map<std::uint64_t, Edition> editions_;
};

/// Why today's application may not make a call that `earlier` rules let through, if that is so.
std::optional<Error> outdated(const RunTool& call, int depth, const Rulebook& earlier,
                              const Rulebook& today);

}  // namespace tine::live
