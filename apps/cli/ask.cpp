#include <fmt/format.h>

#include "actors/machines/schema.hpp"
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

std::optional<ForkRequest> fork_of(const Invocation& invocation, const Application& application) {
  if (invocation.demands.empty()) return std::nullopt;
  ForkRequest fork{.summarise = !invocation.skips_summary};
  std::optional<Schema> schema;
  if (application.demand_schema != Application().demand_schema)
    schema.emplace(application.demand_schema);
  rows_in_file(invocation.demands, "", make_log(invocation.settings)).read([&](JobRow row) {
    if (row.demand.is_string()) row.demand = {{"task", std::move(row.demand)}};
    if (row.fault.empty() && !row.demand.is_object())
      row.fault = "it is neither text nor a JSON object";
    if (row.fault.empty() && schema) row.fault = schema->conform(row.demand, "demand").value_or("");
    if (!row.fault.empty())
      throw Exception(
          ErrorCode::bad_input,
          fmt::format("{}: {} {}: {}", invocation.demands, row.line > 0 ? "line" : "demand",
                      row.line > 0 ? row.line : fork.demands.size() + 1, row.fault));
    fork.demands.push_back(std::move(row.demand));
  });
  return fork;
}

}  // namespace

int ask(const Invocation& invocation) {
  std::vector<File> files;
  std::ranges::transform(invocation.attached, std::back_inserter(files), File::read);
  if (invocation.demands.empty() && files.empty() && trim(invocation.text).empty())
    throw Exception(ErrorCode::bad_input, "the request is empty: give TEXT, or --demands");
  require_agent_of_session(invocation);
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  std::optional<ForkRequest> fork = fork_of(invocation, application);
  if (!invocation.trace_copy.empty()) require_writable(invocation.trace_copy, invocation);

  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));
  TurnRequest request{
      invocation.text, invocation.session, invocation.user, invocation.request_id, {},
      invocation.pin,  invocation.key};
  request.fork = std::move(fork);
  request.files = std::move(files);
  request.traceparent = net::environment_variable("TRACEPARENT");
  const TurnResult result =
      see_through(runtime.start(request, listener_for(invocation)), interrupts, invocation);
  const std::optional<Error> copy_error = copy_trace_of(result, invocation);
  // The session of a turn that is open, or that its key may take up again, stays open too.
  const bool is_open =
      result.answer.status == TurnStatus::needs_input || !result.pending.empty() ||
      result.may_go_on ||
      (!invocation.key.empty() && result.error && result.error->code == ErrorCode::storage);
  if (invocation.session.empty() && !is_open) {
    runtime.end_session(result.session);
  }
  if (invocation.session.empty() && result.answer.status == TurnStatus::needs_input &&
      !invocation.json) {
    print_notice("to answer, ask again with --session " + result.session +
                 (invocation.user.empty() ? "" : " --user " + invocation.user));
  }
  // After a failure the curator's call would most likely fail too.
  if (result.error) return exit_status_of(result);
  let_curator_work(runtime, interrupts, invocation.settings);
  if (copy_error) print_error(*copy_error);
  return copy_error ? exit_status::run_failed : exit_status::done;
}

}  // namespace tine::cli
