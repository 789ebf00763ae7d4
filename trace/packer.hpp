#pragma once

// An effect or an event for another node, as JSON text in the trace's encoding, after all that it
// refers to.

#include <string>
#include <unordered_set>

#include "trace/decoder.hpp"
#include "trace/encoder.hpp"

namespace tine::trace {

/// Sends each message and value once, so one decoder must read all that it packs, in order.
class Packer final : private Definitions {
 public:
  std::string pack(const Effect& effect);
  std::string pack(const Event& event);

 private:
  void define(std::uint64_t id, const Message& message) override;
  void define(std::uint64_t id, const Value& value) override;
  void define(const History& history) override;
  bool begin(std::string_view type, std::uint64_t id);

  std::string records_;
  std::unordered_set<std::uint64_t> defined_;
};

inline std::string pack(const Event& event) {
  return Packer().pack(event);
}

/// These throw if it is malformed.
Event unpack(const Json& packed);
Effect unpack_effect(const Json& packed, Decoder& decoder);

}  // namespace tine::trace
