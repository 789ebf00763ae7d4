#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocols/blueprint.hpp"

namespace tine::prompts {

/// Starts the notice that a sentence was taken out of an answer.
inline constexpr std::string_view false_citation = "the answer cited what was not retrieved";

/// The numbers in [3], [3, 4], [3-5] and their full-width forms, in order and each once.
std::vector<int> citations_in(std::string_view text);

/// What a turn has supplied for its answer to rest on.
class CitableMaterial {
 public:
  /// Of a request or a tool's result.
  void note(const Message& message);
  /// An executor's `value`.
  void add(const Value& other);

  Value value() const;
  std::vector<int> numbers() const;

  /// Takes out each sentence that cites anything else, lists the sources of the rest, and says so
  /// if nothing was supplied. A typed output stays whole, and only its status tells. Returns a
  /// notice for the user's listener, or "".
  std::string hold_to(Answer& answer, const TurnView& turn, bool is_question,
                      const std::string& no_basis) const;

 private:
  void add_passage(Json passage);

  std::map<int, Json> passages_;  ///< Without their text.
  bool has_other_results_ = false;
};

}  // namespace tine::prompts
