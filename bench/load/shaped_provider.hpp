#pragma once

#include "llm/learnt_limits.hpp"
#include "protocols/provider.hpp"

namespace tine::load {

struct PlannedReply {
  int output_tokens = 0;
  std::function<Message()> message;
};

/// Its functions run on event loops.
struct Shaping {
  /// Empty: the model's own replies count.
  std::function<PlannedReply(const History& history)> plan;
  /// The plan is for a user's agent, whose tools do not tell the mock to write as much as is asked.
  bool is_stand_in = false;
  bool has_admission = true;
  std::function<void(const ModelOutcome& outcome, int planned_output_tokens)> on_call;
  std::function<void(const llm::Quotas& told)> on_quotas;
};

/// Makes each call for real, and reports it. With a plan, it asks for the planned number of tokens,
/// and then hands the agent the planned reply in place of the model's. Errors pass as they are.
std::shared_ptr<const Provider> shaped_provider(std::shared_ptr<const Provider> real,
                                                Shaping shaping);

}  // namespace tine::load
