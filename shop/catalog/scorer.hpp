#pragma once

#include "shop/common.hpp"

namespace tine::shop {

/// A small network with one hidden layer. Its score is the log of the odds.
struct Scorer {
  float operator()(std::span<const float> inputs) const;

  /// A unit's sum, with its bias.
  static float weigh(std::span<const float> inputs, const std::vector<float>& unit);

  /// The first unit passes every sum, and the others those above zero.
  static bool is_active(std::size_t unit, float sum) { return unit == 0 || sum > 0; }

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
