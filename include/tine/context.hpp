#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace tine {

struct TurnView;

/// How often a section's text changes, which decides its place in a request.
enum class Changes {
  never,     ///< In the system prompt, which every agent and user shares.
  per_user,  ///< In a message before the conversation.
  per_turn,  ///< In the turn's message, before the user's words.
};

/// A named part of the instructions. It cannot depend on the role of the agent that reads it.
struct Section {
  std::string name;
  /// May hold {{user}} if it changes per user, and also {{date}} and {{time}} (UTC) if per turn.
  std::string text;
  Changes changes = Changes::never;
  std::vector<std::string> modes;  ///< Those of `Application::mode` that have it. Empty: all.
  /// In place of `text`, for a section that changes. It is called in each turn, and may block.
  std::function<std::string(const TurnView& turn)> render;
  bool is_literal = false;  ///< `text` holds no placeholders, whatever it looks like.
};

struct Example {
  std::string user;
  std::string assistant;
};

/// Where AGENTS.md files are looked for. An empty path skips that layer.
struct InstructionFiles {
  std::filesystem::path system_folder;
  std::filesystem::path user_folder;
  /// With the folders above it, up to the nearest that holds .git.
  std::filesystem::path working_folder;
  int max_tokens = 2000;  ///< The nearest files are served first.
};

/// The files as one section that never changes, the nearest last and winning. Its text is empty if
/// there are none. Throws if one cannot be read.
Section agents_md(const InstructionFiles& files);

/// Percentages of the window, which must add up to 100.
struct Shares {
  int instructions = 6;
  int tools = 7;
  int memory = 3;
  int history = 14;
  int material = 45;  ///< Retrieved passages and tools' results.
  int slack = 5;      ///< Left free for errors of the estimate.
  int output = 20;
};

enum class Evictable {
  passages,
  finished_work,  ///< Results of forks and of tools that are not read-only, and old turns' tags.
  small_talk,
  refetchable,  ///< Results of read-only tools.
};

struct ContextOptions {
  /// The model's. With 0, history is shortened only after the provider has refused it.
  int window_tokens = 0;
  Shares shares;
  int evict_at_percent = 80;  ///< Of the window without the output's share.
  std::vector<Evictable> evict_order{Evictable::passages, Evictable::finished_work,
                                     Evictable::small_talk, Evictable::refetchable};
  int keep_turns = 4;  ///< The latest before the present one.
};

}  // namespace tine
