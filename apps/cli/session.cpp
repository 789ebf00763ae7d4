#include <fmt/format.h>

#include "agents/definition.hpp"
#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/conversation.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/shopping.hpp"
#include "apps/cli/traces.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

struct SessionListFlags {
  std::string user;
};

struct SessionFlags {
  std::string session;
};

std::string summary_line(const Json& session) {
  const std::string user = text_member(session, "user");
  return fmt::format("{}  {:<7}  {:>3} turns  {:<12}  {}", text_member(session, "last_active"),
                     text_member(session, "status"), session.value("turns", 0),
                     user.empty() ? "-" : user, text_member(session, "id"));
}

int session_list(const Invocation& invocation, const SessionListFlags& flags) {
  const auto user = flags.user.empty() ? std::nullopt : std::optional(flags.user);
  const Json list = open_data(invocation.settings)->sessions(user);
  if (invocation.json) return print_json(list);
  for (const Json& session : list["sessions"]) print_line(summary_line(session));
  if (list["sessions"].empty()) print_line("No sessions.");
  return exit_status::done;
}

int session_show(const Invocation& invocation, const SessionFlags& flags) {
  const Json session = open_data(invocation.settings)->session(flags.session);
  if (invocation.json) return print_json(session);
  print_line(summary_line(session));
  print_line("Trace: " + printable(text_member(session, "trace")));
  if (!session["open_turn"].is_null()) print_open_turn(session["open_turn"]);
  if (!session["state"].is_null()) {
    print_line((is_another_agents_session(invocation.settings, flags.session) ? "State: "
                                                                              : "Constraints: ") +
               printable(dump_json(session["state"])));
  }
  for (const Json& message : session["messages"]) {
    print_line((message["role"] == "user" ? "\n> " : "") + printable(text_member(message, "text")));
  }
  return exit_status::done;
}

int session_end(const Invocation& invocation, const SessionFlags& flags) {
  Interrupts interrupts;
  Settings settings = invocation.settings;
  if (invocation.app) {
    // Such an agent has no curator, so this needs neither its model nor its servers.
    settings.provider = "rules";
  } else if (is_another_agents_session(invocation.settings, flags.session)) {
    settings.memory.curate = false;  // It stays queued for that agent's own curator.
  }
  Runtime runtime(invocation.app ? invocation.app->application : agent_for_stored_data(settings),
                  make_runtime_options(settings));
  runtime.end_session(flags.session);
  let_curator_work(runtime, interrupts, invocation.settings);
  Json session = runtime.session(flags.session);
  session.erase("messages");
  if (invocation.json) return print_json(session);
  print_line(summary_line(session));
  return exit_status::done;
}

}  // namespace

void add_session_commands(CLI::App& parent) {
  CLI::App& group =
      add_group(parent, "session", "List, show and end sessions, and go on with their turns");
  auto& list = add_command(group, "list", "List sessions, oldest first", session_list);
  list.add_option("--user", list.flags.user, "Only this user's")->type_name("ID");

  auto& show =
      add_command(group, "show", "Show a session's constraints and messages", session_show);
  show.add_option("ID", show.flags.session)->required();

  auto& end = add_command(group, "end", "End a session and let the curator read it", session_end);
  end.add_option("ID", end.flags.session)->required();
  end.add_model_options();
  end.add_app_option();

  add_open_turn_commands(group);
}

}  // namespace tine::cli
