#pragma once

// A plan as text. Each agent's first message holds a label, "#17:0/0.0.3": the turn's number and
// its plan, then for each level of executors the call, the group and the copy. So its text is its
// own, and any request or tool call leads back to its place in the plan.

#include <string>

#include "bench/load/plan.hpp"
#include "bench/mock/server.hpp"
#include "tine/application.hpp"

namespace tine::load {

/// Its presence tells the mock that a request belongs to a scenario.
inline constexpr std::string_view scenario_tool = "scenario_work";

/// The workload must outlive it. `salt` makes its prefix one that no cache holds yet.
Application application_for(const Workload& workload, const std::string& salt);

std::string request_text(const Workload& workload, std::size_t plan, std::int64_t turn);

/// The next call of the agent with this history.
class PlannedCall {
 public:
  PlannedCall(const Workload& workload, const History& history);

  int output_tokens() const { return call_->output_tokens; }
  Message reply() const;

 private:
  const Workload& workload_;
  std::string label_;
  std::size_t number_ = 0;
  const CallPlan* call_;
};

/// The mock's part in a scenario: as many tokens as the request allows, at its recorded pace.
bench::MockReply scenario_reply(const bench::MockRequest& request);

}  // namespace tine::load
