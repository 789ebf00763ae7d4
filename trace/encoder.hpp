#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "protocols/effects.hpp"

namespace tine::trace {

/// A value whose text is longer is stored once, on its own line.
inline constexpr std::size_t max_inline_value_bytes = 48;

/// Told of each thing that a record names by id, so that it can be stored before the record.
class Definitions {
 public:
  virtual ~Definitions() = default;
  virtual void define(std::uint64_t id, const Message& message) = 0;
  virtual void define(std::uint64_t id, const Value& value) = 0;
  virtual void define(const History& history) = 0;
};

/// These append JSON straight to `out`: building a document first would cost ten times as much.
/// `definitions` may be null.
void encode(std::string& out, const Event& event, Definitions* definitions);
void encode(std::string& out, std::span<const Effect> effects, Definitions* definitions);
void encode(std::string& out, const SessionState& state, Definitions* definitions);

/// The message itself, where the others write its id.
void encode_in_full(std::string& out, const Message& message);

std::string encode(const Prefix& prefix);
std::string encode(const Policy& policy);
std::string encode(const ModelIdentity& model);
std::string encode(const FailedAttempt& attempt);

}  // namespace tine::trace
