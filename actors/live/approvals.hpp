#pragma once

#include <list>
#include <stop_token>

#include "actors/live/services.hpp"
#include "actors/machines/agent.hpp"

namespace tine::live {

/// Puts one agent's calls to the application's approver. Those with side effects go one at a time,
/// in order. It is used on one loop, and destroying it withdraws the questions.
class Approvals {
 public:
  /// With no decision, the call is left for later.
  using Answered =
      std::function<void(const AskApproval& question, std::optional<Decided> decision)>;

  Approvals(const Services& services, bool defers, Answered on_answered)
      : services_(services),
        defers_(defers),
        on_answered_(std::move(on_answered)),
        inbox_(services.loop) {}

  /// It may be answered before this returns.
  void ask(AskApproval question, ToolContext context);
  /// Withdraws the questions that `agent` has given up.
  void keep_up_with(const Agent& agent);

 private:
  struct Open {
    ~Open() { withdrawn.request_stop(); }

    AskApproval question;
    ToolContext context;
    bool is_asked = false;
    std::stop_source withdrawn;
  };

  void ask_next();
  void put_to_approver(Open& open);
  void answer(EffectId id, std::optional<Decided> decision);

  const Services& services_;
  bool defers_;
  Answered on_answered_;
  std::list<Open> open_;
  net::Inbox inbox_;
};

}  // namespace tine::live
