#pragma once

#include <vector>

#include "shop/catalog/comparison.hpp"

namespace tine::bench {

struct Example {
  std::vector<float> inputs;
  bool is_same = false;
  float weight = 1;
};

/// An input whose sign is 1 can only raise the score, and one whose sign is -1 only lower it. That
/// keeps the network sane on shops that it has not seen. The result is the mean of several
/// networks, which varies less than one. The same examples give the same weights.
shop::Scorer train(std::vector<Example> examples, const std::vector<int>& signs, int networks);

}  // namespace tine::bench
