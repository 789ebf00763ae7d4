#include <numeric>

#include "shop/catalog/comparison.hpp"

namespace tine::shop {

float Scorer::weigh(std::span<const float> inputs, const std::vector<float>& unit) {
  // Eight sums side by side let the compiler use vector instructions.
  std::array<float, 8> sums{unit.at(inputs.size())};
  std::size_t at = 0;
  for (; at + sums.size() <= inputs.size(); at += sums.size()) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += inputs[at + i] * unit[at + i];
  }
  for (; at < inputs.size(); ++at) sums[0] += inputs[at] * unit[at];
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

float Scorer::operator()(std::span<const float> inputs) const {
  float score = 0;
  for (const std::vector<float>& unit : units) {
    const float sum = weigh(inputs, unit);
    score += unit.back() * (is_active(&unit - units.data(), sum) ? sum : 0);
  }
  return score;
}

const Weights& Weights::fitted() {
  static const Weights weights = [] {
    const Json file = Json::parse(embedded::catalog_weights);
    return Weights{{file.at("name")}, {file.at("field")}, {file.at("pair")}};
  }();
  return weights;
}

}  // namespace tine::shop
