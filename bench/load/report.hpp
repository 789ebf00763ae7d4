#pragma once

#include "bench/load/stage.hpp"
#include "bench/load/verdict.hpp"

namespace tine::load {

/// Gathers the stages' results into the JSON from which the table and the page are made.
class Report {
 public:
  /// Throws `bad_setting` for a requirement that cannot be checked.
  explicit Report(const std::vector<std::string>& requirements);

  void add(const Stage& stage, const StageResult& result);
  /// `setup` describes the machine, the server and the settings.
  Json finish(const Json& setup) const;

 private:
  std::vector<Requirement> requirements_;
  Json stages_ = Json::array();
  Tally total_;
  double idle_megabytes_ = 0;
  std::vector<std::string> notes_;
};

std::string as_table(const Json& report);
/// One file that needs nothing else.
std::string as_html(const Json& report);

}  // namespace tine::load
