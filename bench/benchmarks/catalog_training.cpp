#include "bench/benchmarks/catalog_training.hpp"

#include <cmath>
#include <future>
#include <numeric>
#include <random>

namespace tine::bench {
namespace {

using Matrix = std::vector<std::vector<float>>;

constexpr int steps = 24'000;
constexpr int batch = 128;
constexpr float first_rate = 0.01F;
constexpr float decay = 2e-4F;

/// Makes the mean of the matches zero, so that every unit starts where the close cases are. Returns
/// that mean.
std::vector<float> move_to_centre(std::vector<Example>& examples) {
  const auto matches = static_cast<float>(std::ranges::count(examples, true, &Example::is_same));
  std::vector<float> centre(examples.front().inputs.size());
  for (const Example& example : examples) {
    for (std::size_t at = 0; example.is_same && at < centre.size(); ++at)
      centre[at] += example.inputs[at] / matches;
  }
  for (Example& example : examples)
    std::ranges::transform(example.inputs, centre, example.inputs.begin(), std::minus());
  return centre;
}

/// Of the cross entropy.
void add_gradient(const shop::Scorer& scorer, const Example& example, Matrix& gradient) {
  const std::vector<float>& inputs = example.inputs;
  const float error = example.weight *
                      (1 / (1 + std::exp(-scorer(inputs))) - (example.is_same ? 1.0F : 0.0F)) /
                      batch;
  if (std::abs(error) < 1e-6) return;
  for (std::size_t at = 0; at < gradient.size(); ++at) {
    const std::vector<float>& unit = scorer.units[at];
    const float sum = shop::Scorer::weigh(inputs, unit);
    if (!shop::Scorer::is_active(at, sum)) continue;
    const float inner = error * unit.back();
    for (std::size_t input = 0; input < inputs.size(); ++input)
      gradient[at][input] += inner * inputs[input];
    gradient[at][inputs.size()] += inner;
    gradient[at].back() += error * sum;
  }
}

shop::Scorer descend(const std::vector<Example>& examples, const std::vector<int>& signs,
                     std::size_t units, int seed) {
  std::mt19937 random(seed);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a fit must be repeatable
  const Matrix zeros(units, std::vector<float>(signs.size() + 2));
  shop::Scorer scorer{zeros};
  // Every second unit can only lower the score, so its inputs take the opposite signs.
  const auto sign_of = [&](std::size_t unit, std::size_t at) {
    const int sign = at < signs.size() ? signs[at] : static_cast<int>(at > signs.size());
    return static_cast<float>(unit % 2 == 0 ? sign : -sign);
  };
  for (std::size_t unit = 0; unit < units; ++unit) {
    for (std::size_t at = 0; at < signs.size(); ++at) {
      const float either = random() % 2 == 0 ? 1 : -1;
      scorer.units[unit][at] =
          (random() % 4 == 0 ? 0.4F : 0.02F) * (signs[at] != 0 ? sign_of(unit, at) : either);
    }
    scorer.units[unit].back() = sign_of(unit, signs.size() + 1) * 2 / static_cast<float>(units);
  }
  // Adam, with each weight put back on its side of zero.
  Matrix mean = zeros;
  Matrix square = zeros;
  for (int step = 0; step < steps; ++step) {
    Matrix gradient = zeros;
    for (int drawn = 0; drawn < batch; ++drawn)
      add_gradient(scorer, examples[random() % examples.size()], gradient);
    const float rate =
        first_rate * std::min(static_cast<float>(step) / 500, 1 - static_cast<float>(step) / steps);
    for (std::size_t unit = 0; unit < units; ++unit) {
      for (std::size_t at = 0; float& weight : scorer.units[unit]) {
        const float slope = gradient[unit][at] + (at == signs.size() ? 0 : decay * weight);
        mean[unit][at] += 0.1F * (slope - mean[unit][at]);
        square[unit][at] += 0.005F * (slope * slope - square[unit][at]);
        weight -= rate * mean[unit][at] / (std::sqrt(square[unit][at]) + 1e-8F);
        if (sign_of(unit, at) * weight < 0) weight = 0;
        ++at;
      }
    }
  }
  return scorer;
}

}  // namespace

shop::Scorer train(std::vector<Example> examples, const std::vector<int>& signs, int networks) {
  // One linear unit, and as many that raise the score as lower it.
  constexpr std::size_t units = 25;
  if (examples.empty()) throw std::runtime_error("fitting needs both searches and pairs");
  const std::vector<float> centre = move_to_centre(examples);
  shop::Scorer scorer{{std::vector<float>(signs.size() + 2)}};
  std::vector<std::future<shop::Scorer>> descents(networks);
  for (int seed = 0; auto& descent : descents)
    descent = std::async(std::launch::async, descend, std::cref(examples), signs, units, ++seed);
  for (auto& descent : descents) {
    Matrix own = descent.get().units;
    for (std::vector<float>& unit : own) unit.back() /= static_cast<float>(networks);
    for (std::size_t at = 0; at <= signs.size(); ++at)
      scorer.units[0][at] += own[0][at] * own[0].back();
    // Decay leaves many a unit with no effect.
    std::copy_if(own.begin() + 1, own.end(), std::back_inserter(scorer.units),
                 [](const std::vector<float>& unit) { return std::abs(unit.back()) > 0.002; });
  }
  scorer.units[0].back() = 1;
  for (std::vector<float>& unit : scorer.units) {
    unit[centre.size()] -= std::inner_product(centre.begin(), centre.end(), unit.begin(), 0.0F);
    for (float& weight : unit) weight = std::round(weight * 1000) / 1000 + 0.0F;  // No "-0".
  }
  return scorer;
}

}  // namespace tine::bench
