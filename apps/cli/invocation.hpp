#pragma once

// What all commands have in common. Each returns its exit status, or throws `Exception`.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "apps/cli/settings.hpp"

namespace tine::agents {
struct Definition;
}

namespace tine::cli {

namespace exit_status {
inline constexpr int done = 0;
inline constexpr int run_failed = 1;
inline constexpr int bad_usage = 2;
inline constexpr int check_failed = 3;
inline constexpr int interrupted = 130;
}  // namespace exit_status

/// The settings and the agent that a command runs with. Its own flags are not here.
struct Invocation {
  bool has_flag(std::string_view setting) const {
    return std::ranges::count(assigned, setting, &Assignments::value_type::first) > 0;
  }

  Assignments assigned;  ///< The settings that were given on the command line.
  Settings settings;
  bool json = false;
  std::shared_ptr<const agents::Definition> app;  ///< Null for the shopping agent.
  std::string app_file;
  std::vector<std::string> catalogs;
  std::vector<std::string> approved;
  bool defers_approvals = false;
};

}  // namespace tine::cli
