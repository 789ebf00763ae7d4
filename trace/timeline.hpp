#pragma once

// What happened when, read from a trace without running any machine.

#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocols/effects.hpp"

namespace tine::trace {

/// A model call, a tool call or a merge step. Times count from the start of the turn.
struct Span {
  enum class Kind { model, tool, step };

  Kind kind = Kind::model;
  std::string name;
  std::size_t step = 0;  ///< That started it.
  std::int64_t start_us = 0;
  std::optional<std::int64_t> end_us;  ///< Empty if it never finished.
  std::optional<Error> error;
  Usage usage;
  std::string call_id;
  std::string input;   ///< A tool's arguments.
  std::string output;  ///< A result, or a reply with its calls.
  CallScope scope;
  Value notes;

  int request = 0;  ///< A model call's number in the trace, from 1.
  History history;
  std::shared_ptr<const Blueprint> blueprint;
  const ModelIdentity* model = nullptr;  ///< Within `blueprint`.
  std::int64_t queued_us = 0;
  std::int64_t first_byte_us = 0;
  std::optional<RequestFacts> facts;
  std::optional<Rewrite> rewrite;
  std::optional<int> turns_to_compact;
  std::vector<int> passages;
  std::size_t end_step = 0;  ///< That took its result; 0 if none did.
};

struct AgentRun {
  AgentId id;
  std::string role;  ///< main, executor, merge or curator.
  std::string task;
  std::string status = "unfinished";
  std::int64_t start_us = 0;
  std::int64_t end_us = 0;
  std::vector<Span> spans;
  std::vector<AgentId> children;
  Value result;              ///< An executor's.
  bool is_critical = false;  ///< The turn waited for it: it was the last of its round to finish.

  Usage usage() const;
};

struct TurnRun {
  AgentId id;
  std::int64_t unix_ms = 0;
  std::string request_id;
  std::string answer;
  std::string request;  ///< With the answers to its questions.
  Value items;
  std::map<AgentId, AgentRun> agents;

  const AgentRun& root() const { return agents.at(id); }

  /// Each agent before its children, and those in the order in which they were started.
  std::vector<const AgentRun*> in_tree_order() const;
  Usage usage() const;
};

struct Timeline {
  std::string session;
  std::string user;
  std::vector<TurnRun> turns;
  bool was_torn = false;
  std::string damage;  ///< Why the rest of the trace could not be read.
};

/// Throws as `read` does, unless some turn came before the damage.
Timeline read_timeline(std::istream& trace);

}  // namespace tine::trace
