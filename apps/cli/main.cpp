#include <algorithm>
#include <cstdio>

#include "apps/cli/command_line.hpp"
#include "apps/cli/console.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"

int main(int argc, char** argv) {
  using namespace tine;
  try {
    return cli::CommandLine().run(argc, argv);
  } catch (...) {
    const Error error = to_error(std::current_exception(), ErrorCode::internal);
    cli::print_error(error);
    // Looked up here, because the command line itself may be what could not be read.
    if (std::count(argv, argv + argc, std::string_view("--json")) > 0) {
      std::ignore = std::puts(dump_json(error_json(error)).c_str());
    }
    const bool is_usage = error.code == ErrorCode::bad_input ||
                          error.code == ErrorCode::bad_setting ||
                          error.code == ErrorCode::key_reused;
    return is_usage ? cli::exit_status::bad_usage : cli::exit_status::run_failed;
  }
}
