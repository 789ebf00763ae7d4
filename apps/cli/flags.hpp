#pragma once

// Flags as data, for `mock` and `load`: the second passes the mock's on to another process.

#include <string>
#include <variant>
#include <vector>

#include "apps/cli/command.hpp"

namespace tine::cli {

struct Flag {
  std::string name;
  std::variant<bool*, int*, double*, std::string*, std::vector<std::string>*> field;
  std::string type;  ///< Of its value, for the help.
  std::string purpose;
  double least = 0;
  double most = 2e9;
};

/// `group` is their heading in the help.
void add_flags(Command& command, const std::vector<Flag>& flags, const std::string& group);

/// Of a flag that takes a number or a text.
std::string value_of(const Flag& flag);

}  // namespace tine::cli
