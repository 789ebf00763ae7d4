#pragma once

#include <filesystem>

#include "agents/eval/checks.hpp"

namespace tine::eval {

/// What a model once wrote.
struct KeptReply {
  Json demand;  ///< Some members of an executor's; null for the main agent.
  Message message;
};

struct CaseTurn {
  std::string text;
  std::vector<Check> honesty, constraints, quality;
  std::vector<KeptReply> replies;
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
  bool has_replies = false;
};

}  // namespace tine::eval
