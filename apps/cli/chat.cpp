#include <array>
#include <cstdio>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/conversation.hpp"
#include "apps/cli/setup.hpp"
#include "apps/cli/traces.hpp"
#include "protocols/errors.hpp"
#include "protocols/json.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

/// Reads lines from standard input, in a way that Ctrl-C can end.
class Prompt {
 public:
  Prompt() : wake_(eventfd(0, EFD_CLOEXEC)) {}
  Prompt(const Prompt&) = delete;
  Prompt& operator=(const Prompt&) = delete;
  ~Prompt() { close(wake_); }

  /// Empty at the end of the input, or after `interrupt`.
  std::optional<std::string> read_line() {
    if (isatty(STDIN_FILENO) != 0) std::ignore = std::fputs("\n> ", stderr);
    while (unread_.find('\n') == std::string::npos) {
      std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN}, {wake_, POLLIN}}};
      if (poll(sources.data(), sources.size(), -1) < 0) continue;
      if (sources[1].revents != 0) return std::nullopt;
      std::array<char, 4096> block{};
      const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
      if (count <= 0 && unread_.empty()) return std::nullopt;
      unread_ += count > 0 ? std::string_view(block.data(), count) : "\n";
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
  }

  void interrupt() const { eventfd_write(wake_, 1); }

 private:
  int wake_;
  std::string unread_;
};

int chat(const Invocation& invocation, const ConversationFlags& flags) {
  require_agent_of_session(invocation, flags.session);
  RuntimeOptions options = make_turn_options(invocation);
  Application application = make_application(invocation);
  Prompt prompt;
  Interrupts interrupts;
  Runtime runtime(std::move(application), std::move(options));

  std::string session = flags.session;
  int status = exit_status::done;
  for (;; interrupts.reset()) {
    interrupts.on_interrupt([&prompt] { prompt.interrupt(); });
    const std::optional<std::string> line = prompt.read_line();
    if (!line) break;
    if (trim(*line).empty()) continue;
    try {
      const TurnRequest request{std::string(trim(*line)), session, flags.user};
      const TurnResult result =
          see_through(runtime.start(request, listener_for(invocation)), interrupts, invocation);
      session = result.session;
      if (exit_status_of(result) == exit_status::run_failed) status = exit_status::run_failed;
    } catch (const Exception& refusal) {
      // One bad line does not end a conversation that has begun.
      if (refusal.error().code != ErrorCode::bad_input || session.empty()) throw;
      if (invocation.json) print_line(dump_json(error_json(refusal.error())));
      print_error(refusal.error());
      status = exit_status::bad_usage;
    }
  }
  interrupts.reset();
  if (flags.session.empty() && !session.empty()) runtime.end_session(session);
  let_curator_work(runtime, interrupts, invocation.settings);
  return status;
}

}  // namespace

void add_chat_command(CLI::App& parent) {
  auto& command = add_command(parent, "chat", "Answer each line of standard input", chat);
  add_conversation_options(command, command.flags);
}

}  // namespace tine::cli
