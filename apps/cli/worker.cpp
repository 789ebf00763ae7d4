#include "tine/worker.hpp"

#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/setup.hpp"
#include "bench/load/process.hpp"

namespace tine::cli {

int work(const Invocation& invocation) {
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  load::raise_file_limit();
  const std::stop_source interrupted;
  Interrupts interrupts;
  interrupts.on_interrupt([interrupted] { interrupted.request_stop(); });
  Worker(std::move(application), std::move(options),
         {.join = invocation.names,
          .lacks = invocation.lacks,
          .executors = invocation.executors.value_or(WorkerOptions().executors),
          .on_joined = [](const std::string& address) { print_line("joined " + address); }})
      .wait(interrupted.get_token());
  return exit_status::done;
}

}  // namespace tine::cli
