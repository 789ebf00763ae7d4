#include "shop/catalog/scorer.hpp"

#include <numeric>

namespace tine::embedded {
extern const std::string_view catalog_weights;
}

namespace tine::shop {

float Scorer::operator()(std::span<const float> inputs) const {
  float score = 0;
  for (const std::vector<float>& unit : units) {
    const float sum =
        std::inner_product(inputs.begin(), inputs.end(), unit.begin(), unit.at(inputs.size()));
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
