// The commands for turns that began earlier, in any process.

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/conversation.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/traces.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

struct OpenTurnFlags {
  std::string session;
};

struct DecisionFlags : OpenTurnFlags {
  std::string call;
  std::string user;
  std::string trace_copy;
};

struct ApproveFlags : DecisionFlags {
  std::optional<std::string> edited_arguments;
};

struct DenyFlags : DecisionFlags {
  std::string reason;
};

struct TurnListFlags {
  std::string user;
};

struct TurnShowFlags {
  std::string id;
  std::string key;
  std::string user;
};

int decide_and_go_on(Invocation invocation, const DecisionFlags& flags, Decision decision) {
  invocation.defers_approvals = true;
  require_agent_of_session(invocation, flags.session);
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  if (!flags.trace_copy.empty())
    require_writable(flags.trace_copy, invocation.settings, flags.session);
  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));
  if (!flags.user.empty() && runtime.session(flags.session)["user"] != flags.user)
    throw Exception(ErrorCode::bad_input, "session " + flags.session + " belongs to another user");
  const TurnResult result =
      see_through(runtime.decide(flags.session, {std::move(decision)}, listener_for(invocation)),
                  interrupts, invocation);
  const std::optional<Error> copy_error =
      copy_trace_of(result, invocation.settings, flags.trace_copy);
  if (copy_error) print_error(*copy_error);
  return copy_error ? exit_status::run_failed : exit_status_of(result);
}

int session_resume(const Invocation& invocation, const OpenTurnFlags& flags) {
  require_agent_of_session(invocation, flags.session);
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));
  if (const auto turn = runtime.resume(flags.session, listener_for(invocation))) {
    const int status = exit_status_of(see_through(*turn, interrupts, invocation));
    if (!invocation.json)
      print_notice("the session stays open until it expires, or: tine session end " +
                   flags.session);
    return status;
  }
  if (invocation.json) return print_json({{"session", flags.session}, {"resumed", false}});
  print_line("The session has no turn to resume. `tine replay` prints the answers that it gave.");
  return exit_status::done;
}

int session_approve(const Invocation& invocation, const ApproveFlags& flags) {
  Decision decision{flags.call, true};
  if (flags.edited_arguments) {
    decision.arguments = Value(parse_json(*flags.edited_arguments).value_or(nullptr));
    if (!decision.arguments->is_object())
      throw Exception(ErrorCode::bad_input, "--arguments takes a JSON object");
  }
  return decide_and_go_on(invocation, flags, std::move(decision));
}

int session_deny(const Invocation& invocation, const DenyFlags& flags) {
  return decide_and_go_on(invocation, flags, {.call = flags.call, .reason = flags.reason});
}

int session_cancel(const Invocation& invocation, const OpenTurnFlags& flags) {
  const std::unique_ptr<Runtime> runtime = open_data(invocation.settings);
  runtime->session(flags.session);  // Throws if there is none.
  const std::optional<Turn> turn = runtime->cancel(flags.session);
  const std::optional<Error> error = turn ? turn->wait().error : std::nullopt;
  if (error && error->code == ErrorCode::storage) throw Exception(error->code, error->message);
  const bool is_cancelled = error && error->code == ErrorCode::cancelled;
  if (invocation.json) return print_json({{"cancelled", is_cancelled}});
  print_line(is_cancelled ? "Cancelled." : "The session has no open turn.");
  return exit_status::done;
}

int turn_list(const Invocation& invocation, const TurnListFlags& flags) {
  const auto user = flags.user.empty() ? std::nullopt : std::optional(flags.user);
  const Json list = open_data(invocation.settings)->open_turns(user);
  if (invocation.json) return print_json(list);
  for (const Json& turn : list["turns"]) print_open_turn(turn);
  if (list["turns"].empty()) print_line("No turn is open.");
  return exit_status::done;
}

int turn_show(const Invocation& invocation, const TurnShowFlags& flags) {
  if (flags.id.empty() && flags.key.empty())
    throw Exception(ErrorCode::bad_input, "name the turn by its id, or by --key");
  const std::unique_ptr<Runtime> runtime = open_data(invocation.settings);
  const std::optional<Turn> turn =
      runtime->find_turn(flags.key.empty() ? flags.id : turn_id(flags.user, flags.key),
                         flags.user.empty() ? std::nullopt : std::optional(flags.user));
  if (!turn)
    throw Exception(ErrorCode::bad_input,
                    "there is no such turn of the last day; a key also needs its --user");
  if (!invocation.json) turn->listen(show_progress(""));
  // Ctrl-C ends this process, and leaves the turn alone.
  const TurnResult result = turn->wait();
  print_result(result, "", invocation.json);
  return result.error ? exit_status::run_failed : exit_status::done;
}

void add_decision_options(Command& command, DecisionFlags& flags) {
  command.add_option("ID", flags.session)->required();
  command.add_option("CALL", flags.call, "The id of a call that waits")->required();
  command.add_turn_options();
  command.add_defer_flag()->description("Always so here");
  command.add_option("--user", flags.user, "Refuse it unless the session is theirs")
      ->type_name("ID");
  command.add_option("--trace", flags.trace_copy, "Copy the session's trace here")
      ->type_name("FILE");
}

}  // namespace

void add_open_turn_commands(CLI::App& group) {
  auto& resume =
      add_command(group, "resume", "Finish a turn that a crash cut short", session_resume);
  resume.add_option("ID", resume.flags.session)->required();
  resume.add_turn_options();
  resume.add_defer_flag();

  auto& approve = add_command(group, "approve", "Allow a call that waits, and go on with its turn",
                              session_approve);
  add_decision_options(approve, approve.flags);
  approve.add_option("--arguments", approve.flags.edited_arguments, "Run it with these instead")
      ->type_name("JSON");

  auto& deny =
      add_command(group, "deny", "Refuse a call that waits, and go on with its turn", session_deny);
  add_decision_options(deny, deny.flags);
  deny.add_option("--reason", deny.flags.reason, "For the model")->type_name("TEXT");

  auto& cancel = add_command(group, "cancel", "Cancel its open turn, whichever process has it",
                             session_cancel);
  cancel.add_option("ID", cancel.flags.session)->required();
}

void add_turn_commands(CLI::App& parent) {
  CLI::App& group = add_group(parent, "turn", "List open turns, and wait for any turn");
  auto& list = add_command(group, "list", "List those that run, were interrupted or need approval",
                           turn_list);
  list.add_option("--user", list.flags.user, "Only this user's")->type_name("ID");

  auto& show = add_command(group, "show", "Follow a turn, and print its result", turn_show);
  auto* id = show.add_option("ID", show.flags.id, "As turn list gives it");
  show.add_option("--key", show.flags.key, "Or the key that it was asked with")
      ->type_name("KEY")
      ->excludes(id);
  show.add_option("--user", show.flags.user, "Who asked")->type_name("ID");
}

}  // namespace tine::cli
