#pragma once

#include <optional>
#include <span>
#include <vector>

#include "actors/machines/rulebook.hpp"

namespace tine {

/// Throws `code` if the join could never work under these rules.
void check_join(const Join& join, const Rulebook& rulebook, ErrorCode code);

/// With every demand an object. Throws `bad_input`.
ForkRequest checked_fork(ForkRequest request, const Rulebook& rulebook);

/// Counts a fork's results, to tell when it has enough and which of them count. Results are named
/// by their position among the demands.
class Scoreboard {
 public:
  Scoreboard(Join join, std::size_t demands, const Rulebook& rulebook);

  const Join& join() const { return join_; }
  /// Then every result counts, as soon as it is there.
  bool takes_all() const;
  bool has_judge_for_best() const { return has_judge_for_best_; }

  bool meets_schema(const Value& result) const;
  /// It is not good after all if it lacks what the best is chosen by.
  void add_good(std::size_t position, const Value& result, std::optional<double> judged);
  bool has_enough() const;
  bool has_any() const { return !good_.empty(); }

  /// Sets `lost` and `score`, once all are in.
  void choose(std::span<Fork> forks) const;

 private:
  struct Good {
    std::size_t position = 0;
    std::string ballot;
    double number = 0;
  };

  Join join_;
  std::size_t demands_;
  bool has_judge_for_best_;
  std::optional<Schema> schema_;
  std::vector<Good> good_;  ///< As they came.
  std::map<std::string, std::size_t> votes_;
  std::size_t most_votes_ = 0;
};

}  // namespace tine
