#include "protocols/approvals.hpp"

#include <fmt/format.h>

#include "protocols/text.hpp"

namespace tine {

std::string pending_id(const AgentId& agent, EffectId question) {
  return fmt::format("call-{}-{}.{}", replace_all(agent.text(), "/", "."), question.step,
                     question.ordinal);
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
