// The commands for turns that began earlier, in any process.

#include "apps/cli/console.hpp"
#include "apps/cli/conversation.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/traces.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

int decide_and_go_on(Invocation invocation, Decision decision) {
  invocation.defers_approvals = true;
  require_agent_of_session(invocation);
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  if (!invocation.trace_copy.empty()) require_writable(invocation.trace_copy, invocation);
  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));
  if (!invocation.user.empty() && runtime.session(invocation.session)["user"] != invocation.user)
    throw Exception(ErrorCode::bad_input,
                    "session " + invocation.session + " belongs to another user");
  const TurnResult result = see_through(
      runtime.decide(invocation.session, {std::move(decision)}, listener_for(invocation)),
      interrupts, invocation);
  const std::optional<Error> copy_error = copy_trace_of(result, invocation);
  if (copy_error) print_error(*copy_error);
  return copy_error ? exit_status::run_failed : exit_status_of(result);
}

}  // namespace

int session_resume(const Invocation& invocation) {
  require_agent_of_session(invocation);
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));
  if (const auto turn = runtime.resume(invocation.session, listener_for(invocation))) {
    const int status = exit_status_of(see_through(*turn, interrupts, invocation));
    if (!invocation.json)
      print_notice("the session stays open until it expires, or: tine session end " +
                   invocation.session);
    return status;
  }
  if (invocation.json) return print_json({{"session", invocation.session}, {"resumed", false}});
  print_line("The session has no turn to resume. `tine replay` prints the answers that it gave.");
  return exit_status::done;
}

int session_approve(const Invocation& invocation) {
  Decision decision{invocation.call, true};
  if (invocation.edited_arguments) {
    decision.arguments = Value(parse_json(*invocation.edited_arguments).value_or(nullptr));
    if (!decision.arguments->is_object())
      throw Exception(ErrorCode::bad_input, "--arguments takes a JSON object");
  }
  return decide_and_go_on(invocation, std::move(decision));
}

int session_deny(const Invocation& invocation) {
  return decide_and_go_on(invocation, {.call = invocation.call, .reason = invocation.reason});
}

int session_cancel(const Invocation& invocation) {
  const std::unique_ptr<Runtime> runtime = open_data(invocation.settings);
  runtime->session(invocation.session);  // Throws if there is none.
  const std::optional<Turn> turn = runtime->cancel(invocation.session);
  const std::optional<Error> error = turn ? turn->wait().error : std::nullopt;
  if (error && error->code == ErrorCode::storage) throw Exception(error->code, error->message);
  const bool is_cancelled = error && error->code == ErrorCode::cancelled;
  if (invocation.json) return print_json({{"cancelled", is_cancelled}});
  print_line(is_cancelled ? "Cancelled." : "The session has no open turn.");
  return exit_status::done;
}

int turn_list(const Invocation& invocation) {
  const auto user = invocation.user.empty() ? std::nullopt : std::optional(invocation.user);
  const Json list = open_data(invocation.settings)->open_turns(user);
  if (invocation.json) return print_json(list);
  for (const Json& turn : list["turns"]) print_open_turn(turn);
  if (list["turns"].empty()) print_line("No turn is open.");
  return exit_status::done;
}

int turn_show(const Invocation& invocation) {
  if (invocation.text.empty() && invocation.key.empty())
    throw Exception(ErrorCode::bad_input, "name the turn by its id, or by --key");
  const std::unique_ptr<Runtime> runtime = open_data(invocation.settings);
  const std::optional<Turn> turn = runtime->find_turn(
      invocation.key.empty() ? invocation.text : turn_id(invocation.user, invocation.key),
      invocation.user.empty() ? std::nullopt : std::optional(invocation.user));
  if (!turn)
    throw Exception(ErrorCode::bad_input,
                    "there is no such turn of the last day; a key also needs its --user");
  if (!invocation.json) turn->listen(show_progress(""));
  // Ctrl-C ends this process, and leaves the turn alone.
  const TurnResult result = turn->wait();
  print_result(result, "", invocation.json);
  return result.error ? exit_status::run_failed : exit_status::done;
}

}  // namespace tine::cli
