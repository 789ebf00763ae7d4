#pragma once

// What a report comes to, a sentence at a time and the weightiest first.

#include <string>
#include <vector>

#include "tine/json.hpp"

namespace tine::load {

struct Remark {
  enum class Tone { plain, good, doubtful, bad };

  std::string text;
  Tone tone = Tone::plain;
};

/// Why turns failed or were partial, the highest rates, the bottlenecks, the notes and the
/// requirements.
std::vector<Remark> findings_of(const Json& report);

std::vector<Remark> findings_of_comparison(const Json& comparison);

}  // namespace tine::load
