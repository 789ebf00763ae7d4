#include "apps/cli/conversation.hpp"

#include <fmt/format.h>

#include "apps/cli/approval.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/setup.hpp"
#include "llm/profile.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "protocols/text.hpp"

namespace tine::cli {

void add_conversation_options(Command& command, ConversationFlags& flags) {
  command.add_turn_options();
  command.add_option("--user", flags.user, "Who is asking; without one, nothing is remembered")
      ->type_name("ID");
  command.add_option("--session", flags.session, "Open or continue this session")->type_name("ID");
}

Listener listener_for(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const std::string model = settings.provider == "rules"
                                ? "rules (offline, no LLM)"
                                : one_line(llm::profile_for({.provider = settings.provider,
                                                             .model = settings.model,
                                                             .request = settings.request})
                                               .wire.model);
  return invocation.json ? Listener() : show_progress("Model: " + model);
}

TurnResult see_through(const Turn& turn, Interrupts& interrupts, const Invocation& invocation) {
  interrupts.on_interrupt([turn] { turn.cancel(); });
  TurnResult result = turn.wait();
  print_result(result, invocation.settings.provider, invocation.json);
  if (!result.pending.empty() && !invocation.json) {
    print_notice(
        fmt::format("to go on, with the options of this agent: tine session approve {0} {1}, or "
                    "tine session deny {0} {1}",
                    result.session, result.pending.front().id));
  }
  return result;
}

void let_curator_work(Runtime& runtime, Interrupts& interrupts, const Settings& settings) {
  std::stop_source stop;
  interrupts.on_interrupt([stop] { stop.request_stop(); });
  if (runtime.wait_for_curator(to_duration(settings.curator_wait_s), stop.get_token())) return;
  if (const Log log = make_log(settings)) {
    log(LogLevel::warning, "the curator has not finished; its work stays queued");
  }
}

void print_open_turn(const Json& turn) {
  print_line(fmt::format("{}  {:<14}  {}", text_member(turn, "id"), text_member(turn, "status"),
                         text_member(turn, "session")));
  for (const Json& call : member(turn, "pending")) {
    print_line(fmt::format("  {}  {} {}", text_member(call, "id"), text_member(call, "tool"),
                           shown_safely(call.at("arguments"))));
  }
}

int exit_status_of(const TurnResult& result) {
  if (!result.error) return exit_status::done;
  return result.error->code == ErrorCode::cancelled ? exit_status::interrupted
                                                    : exit_status::run_failed;
}

}  // namespace tine::cli
