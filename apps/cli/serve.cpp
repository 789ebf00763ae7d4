#include <future>

#include <fmt/format.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/setup.hpp"
#include "net/file_limit.hpp"
#include "server/server.hpp"

namespace tine::cli {
namespace {

int serve(const Invocation& invocation, const server::Settings& flags) {
  server::Settings settings = flags;
  settings.limits = invocation.settings.serve;
  RuntimeOptions options = make_turn_options(invocation);
  options.cluster = invocation.settings.cluster;
  Application application = make_application(invocation, Catalogue::required, &settings.presenter);
  net::raise_file_limit();
  std::promise<void> interrupted;
  Interrupts interrupts;
  server::Server server(std::move(application), options, settings);
  print_line(server.url());
  if (const std::string& at = options.cluster.listen; !at.empty())
    print_line(
        fmt::format("workers join {}:{}", at.substr(0, at.rfind(':')), server.cluster_port()));
  interrupts.on_interrupt([&] { interrupted.set_value(); });
  interrupted.get_future().wait();
  print_notice("finishing the turns that are running; a second signal ends it at once");
  if (!server.drain())
    print_notice("some turns are unfinished, and go on at the next start or on another replica");
  return exit_status::done;
}

}  // namespace

void add_serve_command(CLI::App& parent) {
  auto& command = add_command(parent, "serve", "Serve the agent's API and its page", serve);
  server::Settings& flags = command.flags;
  command.add_option("--port", flags.port, "8420 by default; 0 picks a free one")->type_name("N");
  command.add_option("--host", flags.host, "The address to listen on (127.0.0.1)")->type_name("IP");
  auto* tokens = command.add_option("--tokens", flags.tokens, "Users and their tokens, in YAML")
                     ->type_name("FILE");
  command.add_option("--user", flags.user, "Without tokens, who is asking (local)")
      ->type_name("ID")
      ->excludes(tokens);
  command
      .add_option("--user-header", flags.user_header,
                  "Trust this header to name a front end's end user")
      ->type_name("NAME");
  command.add_defer_flag();
  command
      .add_option("--allow-host", flags.allowed_hosts,
                  "A name that clients reach it by; repeatable")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command
      .add_option("--allow-origin", flags.allowed_origins,
                  "A site whose pages may call it; repeatable")
      ->type_name("URL")
      ->allow_extra_args(false);
  command.add_setting("--workers-at", "HOST:PORT", "Let workers join at this address",
                      "cluster.listen");
  command.add_turn_options();
}

}  // namespace tine::cli
