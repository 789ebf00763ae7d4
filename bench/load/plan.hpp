#pragma once

// The shape and size of the turns that a load test runs, whatever the model replies.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace tine::load {

struct AgentPlan;

struct ToolPlan {
  int result_tokens = 0;
  double ms = 0;
};

/// A model call, and what its reply starts. An agent's last call starts nothing.
struct CallPlan {
  int output_tokens = 0;
  std::vector<ToolPlan> tools;
  std::vector<AgentPlan> forks;
  int merge_tokens = 0;  ///< What the main agent reads of a fork besides the executors' results.
  // As recorded. The mock keeps to them.
  std::int64_t first_token_us = 0;
  std::int64_t reply_us = 0;
};

struct AgentPlan {
  int count = 1;         ///< Of executors that are alike.
  int input_tokens = 0;  ///< Of its first call, after the prefix.
  std::vector<CallPlan> calls;
};

struct TurnPlan {
  AgentPlan main;
  double weight = 1;
  double at_s = 0;  ///< When a recorded turn began.
};

struct Workload {
  /// The last is a user's agent, or a server's: its plan says at most how wide it forks.
  enum class Kind { standard, scenario, recorded, own };

  Kind kind = Kind::standard;
  std::string name;
  int prefix_tokens = 0;
  std::vector<TurnPlan> turns;
  std::vector<std::string> requests;  ///< Of an agent's own turns.
  bool keeps_pace = false;            ///< Requests tell the mock the recorded timings.
  std::vector<std::string> notes;
};

inline constexpr int max_executors_per_turn = 100'000;
inline constexpr int max_tokens_per_text = 1'000'000;

struct Size {
  void add(const Size& part, double times);

  double executors = 0;
  double model_calls = 0;
  double input_tokens = 0;
  double output_tokens = 0;
};

Size size_of(const AgentPlan& agent, int prefix_tokens);
/// Of the average turn.
Size size_of(const Workload& workload);

Workload standard_workload();

/// Each fork of the main agent gets `width` executors, the planned ones taking turns. Throws
/// `bad_setting` if no turn forks.
Workload with_width(Workload workload, int width);

/// These throw `bad_setting`, naming the file.
Workload read_scenario(const std::filesystem::path& file);
/// A folder stands for the traces in it.
Workload read_recordings(const std::vector<std::string>& paths);

}  // namespace tine::load
