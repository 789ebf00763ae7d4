#include "tine/worker.hpp"

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/interrupts.hpp"
#include "apps/cli/setup.hpp"
#include "net/file_limit.hpp"

namespace tine::cli {
namespace {

struct WorkerFlags {
  std::vector<std::string> join;
  std::vector<std::string> lacks;
  std::optional<int> executors;
};

int work(const Invocation& invocation, const WorkerFlags& flags) {
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  net::raise_file_limit();
  const std::stop_source interrupted;
  Interrupts interrupts;
  interrupts.on_interrupt([interrupted] { interrupted.request_stop(); });
  Worker(std::move(application), std::move(options),
         {.join = flags.join,
          .lacks = flags.lacks,
          .executors = flags.executors.value_or(WorkerOptions().executors),
          .on_joined = [](const std::string& address) { print_line("joined " + address); }})
      .wait(interrupted.get_token());
  return exit_status::done;
}

}  // namespace

void add_worker_command(CLI::App& parent) {
  auto& command = add_command(parent, "worker", "Run the executors of servers", work);
  WorkerFlags& flags = command.flags;
  command.add_option("--join", flags.join, "A server's --workers-at; repeatable")
      ->type_name("HOST:PORT")
      ->allow_extra_args(false)
      ->required();
  command.add_option("--lacks", flags.lacks, "A tool that cannot run here; repeatable")
      ->type_name("TOOL")
      ->allow_extra_args(false);
  command.add_option("--executors", flags.executors, "At once, on each thread (4096)")
      ->type_name("N");
  command.add_catalog_options();
  command.add_model_options();
  command.add_app_option();
}

}  // namespace tine::cli
