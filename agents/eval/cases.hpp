#pragma once

#include <filesystem>

#include "agents/eval/checks.hpp"

namespace tine::eval {

struct CaseTurn {
  std::string text;
  std::vector<Check> honesty, constraints, quality;
};

struct Case {
  std::string name;
  std::vector<CaseTurn> turns;
};

struct CaseSet {
  /// Throws `bad_setting`, naming the file and the line.
  static CaseSet read(const std::filesystem::path& file);

  std::string app;  ///< Empty for the shopping agent.
  std::vector<std::string> catalogs;
  std::vector<Case> cases;
};

}  // namespace tine::eval
