#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocols/context.hpp"
#include "tine/application.hpp"
#include "tine/limits.hpp"
#include "tine/parts.hpp"

namespace tine {

inline constexpr std::string_view answer_tool = "give_answer";
inline constexpr std::string_view result_tool = "report_result";
inline constexpr std::string_view not_found_tool = "report_not_found";

/// A tool's arguments are an object, so a typed result of another kind is this member of one.
inline constexpr std::string_view wrapped_member = "value";

struct ToolSchema {
  std::string name;
  std::string description;
  Json parameters;
};

/// What starts every request of every agent, for every user.
struct Prefix {
  std::string system;
  std::vector<ToolSchema> tools;
};

enum class ToolKind { ordinary, planning, dispatch, finishing, asking, reporting };

struct ToolPolicy {
  std::string name;
  ToolKind kind = ToolKind::ordinary;
  Callers callers = Callers::everyone;
  bool read_only = false;
  bool is_search = false;
  bool polled = false;
  bool wraps = false;  ///< A reporting tool whose result is its `wrapped_member`.
  bool needs_approval = false;
  bool forks = false;
  bool is_validated = false;  ///< Its arguments first go to `Hook::validate`.

  bool is_last_word() const {
    return kind == ToolKind::finishing || kind == ToolKind::asking || kind == ToolKind::reporting;
  }
};

/// What a reply should be, for a server that can see to that.
struct ReplyShape {
  /// It calls one of these, or none if there are none. Unset: it may also be text.
  std::optional<std::vector<std::string>> tools;
  Value form;  ///< Null, or a string with a JSON Schema for the whole reply.

  bool empty() const { return !tools && form->is_null(); }
};

struct StepPolicy {
  std::string name;
  std::vector<std::string> tasks;
  bool by_default = true;
};

struct ModelIdentity {
  std::string dialect;
  std::string model;
  std::string provider;
  Json wire;  ///< By model: all else that shapes a request's bytes.
};

/// Everything besides the prefix that the machines' decisions depend on.
struct Policy {
  Limits limits;
  std::vector<ToolPolicy> tools;  ///< In the order of the prefix's tools.
  std::vector<StepPolicy> merge_steps;
  std::string finish_hint;
  std::string state_name;
  bool has_turn_context = false;
  bool has_result_check = false;
  bool has_answer_check = false;
  bool has_fallback = false;
  bool has_brief = false;
  ForkMode fork_mode = ForkMode::fresh;
  std::optional<ContextPolicy> context;  ///< Without one, history is never shortened.
  Required required = Required::nothing;
  std::optional<FirstSearch> first_search;
  ReplyForms forms;
  bool tells_first = false;
  std::vector<std::string> hidden_members;
  Join join;
  std::vector<std::string> judges;
  bool hedge = false;
  bool escalate = false;
  std::optional<ModelIdentity> executor_model;
};

/// An application without its code: what a trace records, and all that a replay needs.
struct Blueprint {
  Prefix prefix;
  Policy policy;
  ModelIdentity model;
};

}  // namespace tine
