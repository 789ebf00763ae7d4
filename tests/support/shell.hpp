#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace tine::test {

inline void run_in_shell(const std::string& command) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe,bugprone-command-processor): the tests' own commands
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
}

}  // namespace tine::test
