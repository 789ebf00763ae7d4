#pragma once

#include <cstdint>
#include <vector>

namespace tine::simulation {

/// SplitMix64. The standard's distributions differ between libraries, and a seed must not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  /// From 0 to `sides` - 1.
  int local_turns(std::size_t sides) {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return static_cast<int>((mixed ^ (mixed >> 31)) % sides);
  }

  bool chance(int per_mille) { return local_turns(1000) < per_mille; }

  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[local_turns(choices.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace tine::simulation
