#include "protocols/approvals.hpp"

#include <fmt/format.h>

#include "protocols/digest.hpp"

namespace tine {

std::string pending_id(std::int64_t began_ms, const AgentId& agent, EffectId question) {
  const std::string place =
      fmt::format("{} {} {}.{}", began_ms, agent.text(), question.step, question.ordinal);
  return fmt::format("call-{:012x}", digest(place) >> 16);
}

Json pending_json(std::span<const PendingCall> calls) {
  Json list = Json::array();
  for (const auto& [id, tool, arguments] : calls)
    list.push_back({{"id", id}, {"tool", tool}, {"arguments", *arguments}});
  return list;
}

std::vector<PendingCall> pending_in(const Json& list) {
  std::vector<PendingCall> calls;
  for (const Json& call : list)
    calls.push_back({call.at("id"), call.at("tool"), Value(call.at("arguments"))});
  return calls;
}

}  // namespace tine
