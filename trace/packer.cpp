#include "trace/packer.hpp"

#include "protocols/digest.hpp"
#include "trace/lines.hpp"

namespace tine::trace {

std::string Packer::pack(const Event& event) {
  std::string encoded;
  encode(encoded, event, this);
  return '[' + std::exchange(records_, {}).append(encoded) + ']';
}

/// A trace leaves out what a tool or a hook is shown besides its arguments, so that goes beside it.
std::string Packer::pack(const Effect& effect) {
  SessionState shown;
  if (const auto* call = std::get_if<RunTool>(&effect)) shown.history = call->history;
  if (const auto* call = std::get_if<CallHook>(&effect)) shown.state = call->demand;
  std::string encoded = R"({"effects":)";
  encode(encoded, std::span(&effect, 1), this);
  encode(encoded += R"(,"shown":)", shown, this);
  return '[' + std::exchange(records_, {}).append(encoded) + "}]";
}

void Packer::define(std::uint64_t id, const Message& message) {
  if (!begin("message", id)) return;
  encode_in_full(records_ += R"(,"message":)", message);
  records_ += "},";
}

void Packer::define(std::uint64_t id, const Value& value) {
  if (begin("value", id)) records_.append(R"(,"value":)").append(value.text()) += "},";
}

void Packer::define(const History& history) {
  std::string added;
  for (const Message* message : history.messages()) {
    const std::uint64_t id = digest(*message);
    define(id, *message);
    append_id(added += added.empty() ? "" : ",", id);
  }
  if (begin("history", history.digest())) records_.append(R"(,"add":[)").append(added) += "]},";
}

bool Packer::begin(std::string_view type, std::uint64_t id) {
  if (!defined_.insert(id).second) return false;
  append_id(records_.append(R"({"type":")").append(type).append(R"(","id":)"), id);
  return true;
}

Event unpack(const Json& packed) {
  Decoder decoder;
  for (const Json& record : packed) decoder.define(record);
  return decoder.event(packed.at(packed.size() - 1));
}

Effect unpack_effect(const Json& packed, Decoder& decoder) {
  for (const Json& record : packed) decoder.define(record);
  const Json& last = packed.at(packed.size() - 1);
  Effect effect = std::move(decoder.effects(last.at("effects")).at(0));
  const SessionState shown = decoder.session_state(last.at("shown"));
  if (auto* call = std::get_if<RunTool>(&effect)) call->history = shown.history;
  if (auto* call = std::get_if<CallHook>(&effect)) call->demand = shown.state;
  return effect;
}

}  // namespace tine::trace
