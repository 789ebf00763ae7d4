#include "shop/catalog/scorer.hpp"

namespace tine::embedded {
extern const std::string_view catalog_weights;
}

namespace tine::shop {

float Scorer::weigh(std::span<const float> inputs, const std::vector<float>& unit) {
  float sum = unit.at(inputs.size());
#pragma omp simd reduction(+ : sum)
  for (std::size_t at = 0; at < inputs.size(); ++at) sum += inputs[at] * unit[at];
  return sum;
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
