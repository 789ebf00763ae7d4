#pragma once

#include <span>
#include <vector>

#include "tine/json.hpp"

namespace tine::shop {

/// A small network with one hidden layer. Its score is the log of the odds.
struct Scorer {
  float operator()(std::span<const float> inputs) const;

  /// The first unit passes every sum. The others take turns to pass those above zero and below.
  static bool is_active(std::size_t unit, float sum) {
    return unit == 0 || (sum > 0) == (unit % 2 == 0);
  }

  /// Each has a weight for every input, then its bias, then the weight of its output.
  std::vector<std::vector<float>> units;
};

struct Weights {
  /// From data/weights.json, which bench/benchmarks/catalog_fit.cpp writes.
  static const Weights& fitted();

  Scorer name;   ///< Is this offer the named product?
  Scorer field;  ///< The same again, knowing how the other offers did.
  Scorer pair;   ///< Are these two offers one product?
};

}  // namespace tine::shop
