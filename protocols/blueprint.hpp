#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocols/context.hpp"
#include "tine/application.hpp"
#include "tine/limits.hpp"

namespace tine {

inline constexpr std::string_view dispatch_tool = "parallel_dispatch";
inline constexpr std::string_view forget_tool = "forget_preference";
inline constexpr std::string_view ask_tool = "ask_user";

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

enum class ToolKind { ordinary, planning, dispatch, finishing, asking };

struct ToolPolicy {
  std::string name;
  ToolKind kind = ToolKind::ordinary;
  Callers callers = Callers::everyone;
  bool read_only = false;
  bool is_search = false;
};

struct StepPolicy {
  std::string name;
  std::vector<std::string> tasks;
  bool by_default = true;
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
};

struct ModelIdentity {
  std::string dialect;
  std::string model;
  std::string provider;
  Json wire;  ///< By model: all else that shapes a request's bytes.
};

/// An application without its code: what a trace records, and all that a replay needs.
struct Blueprint {
  Prefix prefix;
  Policy policy;
  ModelIdentity model;
};

}  // namespace tine
