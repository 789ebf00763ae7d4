#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "actors/machines/rulebook.hpp"

namespace tine {

struct AdmittedCall {
  const ToolPolicy* tool = nullptr;
  Value arguments;
};

/// Decides which of one agent's calls may go ahead. Every refusal says what to do next.
class CallGate {
 public:
  /// The main agent is at depth 0.
  CallGate(const Rulebook& rulebook, int depth) : rulebook_(rulebook), depth_(depth) {}

  /// Checks the tool, the caller and the arguments. Arguments that are not JSON are replaced with
  /// {} in `call`, because servers refuse a history that holds them.
  std::variant<AdmittedCall, Error> admit(ToolCall& call) const;

  /// Counts a search or a fork round, unless that would pass its limit.
  std::optional<Error> count(const ToolPolicy& tool);
  int rounds() const { return rounds_; }

  /// Takes note of a tool that has given a result.
  void credit(const ToolPolicy& tool);
  /// The same, if that was before a question to the user.
  void credit_earlier(const ToolPolicy& tool);
  bool has_result() const { return has_result_; }

  /// Set until the agent has done what the application requires before an answer.
  std::optional<Error> owed() const;

  /// What a server should hold the next reply to.
  ReplyShape shape(bool must_conclude) const;

 private:
  bool is_used_up(const ToolPolicy& tool) const;
  bool is_early_miss(const ToolPolicy& tool) const;
  bool is_owed(const ToolPolicy& tool) const;
  std::string what_next() const;

  const Rulebook& rulebook_;
  int depth_;
  int rounds_ = 0;
  std::map<std::string, int> searches_;
  bool has_result_ = false;
  bool has_met_requirement_ = false;
};

}  // namespace tine
