#include "actors/live/approvals.hpp"

#include "actors/live/application_calls.hpp"

namespace tine::live {

void Approvals::ask(AskApproval question, ToolContext context) {
  // A runtime that defers nothing has an approver that must answer, and so cannot leave this open.
  const bool may_ask = services_.gates.approve() && defers_ == services_.gates.defers();
  if (!may_ask && defers_) return on_answered_(question, std::nullopt);
  if (!may_ask) {
    const Error nobody{ErrorCode::refused,
                       "This tool needs the user's approval, and nobody can be asked."};
    return on_answered_(question, Decided{.id = question.id, .error = nobody});
  }
  open_.emplace_back(std::move(question), std::move(context));
  ask_next();
}

void Approvals::keep_up_with(const Agent& agent) {
  if (open_.remove_if([&](const Open& open) { return !agent.awaits(open.question.id); }) > 0)
    ask_next();
}

void Approvals::ask_next() {
  bool has_open_write = false;
  for (Open& open : open_) {
    const bool writes = !services_.rulebook.find_tool(open.question.name)->read_only;
    if (writes && std::exchange(has_open_write, true)) continue;
    if (!std::exchange(open.is_asked, true)) put_to_approver(open);
  }
}

void Approvals::put_to_approver(Open& open) {
  const EffectId id = open.question.id;
  const auto report = [this, id, post = inbox_.sender()](std::optional<Decided> decision) {
    post([this, id, decision = std::move(decision)] { answer(id, decision); });
  };
  // Its error says that `decide` was dropped.
  const ToolReply verdict(
      [report, id](const Json& yes) {
        report(yes.is_null() ? Decided{.id = id, .error = queue_full()} : Decided{id, yes == true});
      },
      [report, id, defers = defers_](const Error&) {
        report(defers ? std::nullopt : std::optional(Decided{id}));
      });
  open.context.stop = open.withdrawn.get_token();
  const auto ask = [&approve = services_.gates.approve(), question = open.question,
                    context = open.context, verdict] {
    if (context.stop.stop_requested()) return;
    try {
      approve(question.name, *question.arguments, context,
              [verdict](bool yes) { verdict.send(yes); });
    } catch (...) {
      verdict.send(false);
    }
  };
  if (!services_.gates.approval_pool().try_post(ask)) verdict.send(nullptr);
}

void Approvals::answer(EffectId id, std::optional<Decided> decision) {
  const auto open = std::ranges::find(open_, id, [](const Open& one) { return one.question.id; });
  if (open == open_.end()) return;
  const AskApproval question = std::move(open->question);
  open_.erase(open);
  ask_next();
  on_answered_(question, std::move(decision));
}

}  // namespace tine::live
