#include <future>

#include <fmt/format.h>

#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/setup.hpp"
#include "bench/load/process.hpp"
#include "server/server.hpp"

namespace tine::cli {

int serve(const Invocation& invocation) {
  server::Settings settings = invocation.server;
  settings.limits = invocation.settings.serve;
  settings.user = invocation.user;
  RuntimeOptions options = make_turn_options(invocation);
  options.cluster = invocation.settings.cluster;
  Application application = make_application(invocation, Catalogue::required, &settings.presenter);
  load::raise_file_limit();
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

}  // namespace tine::cli
