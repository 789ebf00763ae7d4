#include <cstdlib>
#include <future>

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
  const RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  load::raise_file_limit();
  std::promise<void> interrupted;
  Interrupts interrupts;
  server::Server server(std::move(application), options, settings);
  print_line(server.url());
  interrupts.on_interrupt([&] { interrupted.set_value(); });
  interrupted.get_future().wait();
  print_notice("finishing the turns that are running; a second signal ends it at once");
  if (server.drain()) return exit_status::done;
  print_notice("some turns are unfinished, and go on at the next start");
  // The runtime's destructor would cancel them.
  std::_Exit(exit_status::done);
}

}  // namespace tine::cli
