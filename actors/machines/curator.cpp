#include "actors/machines/curator.hpp"

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/parts.hpp"

namespace tine {
namespace {

constexpr int max_tasks_per_run = 100;

/// Weak models write the arguments as text instead of making the call.
Json proposal_in(const Message& reply, const std::string& tool) {
  Json json = find_json_object(reply.calls.empty() ? reply.content : reply.calls.front().arguments);
  return json.contains(tool) ? json[tool] : json;
}

}  // namespace

void Curator::on(const CuratorStarted& event) {
  session_ = event.session;
  out_.ask(SetTimer{.after_ms = to_duration(rulebook_.limits().turn_timeout_s).count()});
  ask_for_task();
}

void Curator::on(const StoreReplied& event) {
  if (event.error) return end(event.error);
  if (std::exchange(task_, std::nullopt)) return ask_for_task();
  if (event.output->is_null()) return end(std::nullopt);
  task_ = event.output;
  const Part input = fact_part(text_member(**task_, "tag"), Value(member(**task_, "input")));
  CallModel call{.history = History().with(user_message({input}))};
  if (const ToolPolicy* tool = rulebook_.find_tool(text_member(**task_, "tool")))
    call.shape.tools = std::vector{tool->name};
  out_.ask(std::move(call));
}

void Curator::on(const ModelFinished& event) {
  if (event.outcome.error) return end(event.outcome.error);
  out_.ask(UseStore{
      .operation = std::string(commit_operation),
      .session = session_,
      .task = task_.value(),
      .proposal = Value(proposal_in(event.outcome.reply.value(), text_member(**task_, "tool")))});
}

void Curator::on(const TimerFired& /*event*/) {
  end(Error{ErrorCode::timed_out,
            fmt::format("it took more than {} s", rulebook_.limits().turn_timeout_s)});
}

void Curator::on(const Stop& event) {
  end(event.reason);
}

void Curator::ask_for_task() {
  if (tasks_++ == max_tasks_per_run) {
    return end(Error{ErrorCode::limit, "too many tasks for one run"});
  }
  out_.ask(UseStore{.operation = std::string(next_task_operation), .session = session_});
}

void Curator::end(std::optional<Error> error) {
  const TurnStatus status = error ? TurnStatus::failed : TurnStatus::answered;
  finish(EndTurn{.answer = {status}, .error = std::move(error)});
}

}  // namespace tine
