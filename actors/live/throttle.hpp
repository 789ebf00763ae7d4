#pragma once

#include <functional>
#include <memory>

#include "net/loop.hpp"
#include "protocols/agent_id.hpp"
#include "protocols/provider.hpp"

namespace tine::live {

/// How a job holds one of its turns back. The main agent's executors are the job's rows. It is used
/// on the turn's loop. What it admits keeps its place until the handle is destroyed, and is told
/// later, on that loop.
class Throttle {
 public:
  virtual ~Throttle() = default;

  virtual bool is_wanted(int row) const = 0;
  virtual std::unique_ptr<Pending> admit_row(net::Loop& loop, const AgentId& row,
                                             net::Task start) = 0;

  /// Its place in the job's budget. If it is destroyed before `settle`, all of that is spent.
  class Call : public Pending {
   public:
    virtual bool waits() const = 0;
    virtual void settle(const ModelOutcome& outcome) = 0;
  };
  /// `send` is only called if the call `waits`.
  virtual std::unique_ptr<Call> admit_call(net::Loop& loop, const AgentId& agent, double most_cost,
                                           net::Task send) = 0;
  /// What a reply is held to if its provider sets no cap. 0: nothing, since cost is not limited.
  virtual int output_cap() const = 0;

  /// Over all the runs of the job.
  virtual Usage usage_of(int row) const = 0;
};

/// The index of the main agent's executor that `agent` is, or is below.
inline int row_of(AgentId agent) {
  while (agent.depth() > 1) agent = AgentId(agent.parent());
  return agent.index();
}

}  // namespace tine::live
