#include <fmt/format.h>

#include "actors/machines/schema.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/conversation.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/traces.hpp"
#include "net/proxy.hpp"
#include "protocols/text.hpp"
#include "tine/rows.hpp"

namespace tine::cli {
namespace {

struct AskFlags : ConversationFlags {
  std::string text;
  std::string demands;  ///< A file.
  bool skips_summary = false;
  std::vector<std::string> attached;
  std::string trace_copy;
  std::string request_id;
  std::string key;
  bool pin = false;
};

std::optional<ForkRequest> fork_of(const Invocation& invocation, const AskFlags& flags,
                                   const Application& application) {
  if (flags.demands.empty()) return std::nullopt;
  ForkRequest fork{.summarise = !flags.skips_summary};
  std::optional<Schema> schema;
  if (application.demand_schema != Application().demand_schema)
    schema.emplace(application.demand_schema);
  rows_in_file(flags.demands, "", make_log(invocation.settings)).read([&](JobRow row) {
    if (row.demand.is_string()) row.demand = {{"task", std::move(row.demand)}};
    if (row.fault.empty() && !row.demand.is_object())
      row.fault = "it is neither text nor a JSON object";
    if (row.fault.empty() && schema) row.fault = schema->conform(row.demand, "demand").value_or("");
    if (!row.fault.empty())
      throw Exception(ErrorCode::bad_input,
                      fmt::format("{}: {} {}: {}", flags.demands, row.line > 0 ? "line" : "demand",
                                  row.line > 0 ? row.line : fork.demands.size() + 1, row.fault));
    fork.demands.push_back(std::move(row.demand));
  });
  return fork;
}

int ask(const Invocation& invocation, const AskFlags& flags) {
  std::vector<File> files;
  std::ranges::transform(flags.attached, std::back_inserter(files), File::read);
  if (flags.demands.empty() && files.empty() && trim(flags.text).empty())
    throw Exception(ErrorCode::bad_input, "the request is empty: give TEXT, or --demands");
  require_agent_of_session(invocation, flags.session);
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  std::optional<ForkRequest> fork = fork_of(invocation, flags, application);
  if (!flags.trace_copy.empty())
    require_writable(flags.trace_copy, invocation.settings, flags.session);

  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));
  TurnRequest request{flags.text, flags.session, flags.user, flags.request_id,
                      {},         flags.pin,     flags.key};
  request.fork = std::move(fork);
  request.files = std::move(files);
  request.traceparent = net::environment_variable("TRACEPARENT");
  const TurnResult result =
      see_through(runtime.start(request, listener_for(invocation)), interrupts, invocation);
  const std::optional<Error> copy_error =
      copy_trace_of(result, invocation.settings, flags.trace_copy);
  // The session of a turn that is open, or that its key may take up again, stays open too.
  const bool is_open =
      result.answer.status == TurnStatus::needs_input || !result.pending.empty() ||
      result.may_go_on ||
      (!flags.key.empty() && result.error && result.error->code == ErrorCode::storage);
  if (flags.session.empty() && !is_open) {
    runtime.end_session(result.session);
  }
  if (flags.session.empty() && result.answer.status == TurnStatus::needs_input &&
      !invocation.json) {
    print_notice("to answer, ask again with --session " + result.session +
                 (flags.user.empty() ? "" : " --user " + flags.user));
  }
  // After a failure the curator's call would most likely fail too.
  if (result.error) return exit_status_of(result);
  let_curator_work(runtime, interrupts, invocation.settings);
  if (copy_error) print_error(*copy_error);
  return copy_error ? exit_status::run_failed : exit_status::done;
}

}  // namespace

void add_ask_command(CLI::App& parent) {
  auto& command = add_command(parent, "ask", "Answer one request", ask);
  AskFlags& flags = command.flags;
  command.add_option("TEXT", flags.text, "The request");
  auto* demands =
      command
          .add_option("--demands", flags.demands,
                      "Fork on the rows of this JSON Lines or CSV, with no call to plan them")
          ->type_name("FILE");
  command.add_flag("--no-summary", flags.skips_summary, "End with the executors' results")
      ->needs(demands);
  command.add_option("--attach", flags.attached, "A picture or a PDF; repeatable")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_conversation_options(command, flags);
  command.add_option("--trace", flags.trace_copy, "Copy the session's trace here")
      ->type_name("FILE");
  command.add_option("--request-id", flags.request_id, "To find the turn by in trace list")
      ->type_name("ID");
  command.add_option("--key", flags.key, "A repeat with the same key gets the same turn")
      ->type_name("KEY");
  command.add_defer_flag();
  command.add_flag("--pin", flags.pin, "Never evict or compact this turn");
}

}  // namespace tine::cli
