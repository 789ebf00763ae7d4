#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "protocols/effects.hpp"

namespace tine::trace {

/// Reads records back, remembering the messages, values and histories that they refer to.
/// Malformed records throw.
class Decoder {
 public:
  /// Takes in a message, value or history record, and returns false for any other.
  bool define(const Json& record);

  Event event(const Json& json) const;
  std::vector<Effect> effects(const Json& json) const;
  SessionState session_state(const Json& json) const;
  FailedAttempt attempt(const Json& json) const;

  /// Takes in a prefix or settings record, and returns false for any other.
  bool configure(const Json& record, Blueprint& blueprint) const;

 private:
  template <class T>
  void read(const Json& json, T& into) const;

  template <class Struct>
  void read_fields(const Json& json, Struct& into) const;

  std::unordered_map<std::string, Message> messages_;
  std::unordered_map<std::string, Value> values_;
  std::unordered_map<std::string, History> histories_;
};

}  // namespace tine::trace
