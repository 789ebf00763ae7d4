#include "apps/cli/approval.hpp"

#include <array>
#include <mutex>
#include <set>

#include <fmt/format.h>
#include <poll.h>
#include <termios.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

#include "apps/cli/console.hpp"
#include "protocols/text.hpp"

namespace tine::cli {
namespace {

constexpr int stop_poll_ms = 50;

/// Empty at the end of the input, or once the call is no longer wanted.
std::optional<std::string> read_answer(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    pollfd input{STDIN_FILENO, POLLIN};
    if (poll(&input, 1, stop_poll_ms) <= 0) continue;
    std::array<char, 4096> line{};
    const ssize_t count = read(STDIN_FILENO, line.data(), line.size());
    if (count <= 0) break;
    return std::string(trim({line.data(), static_cast<std::size_t>(count)}));
  }
  return std::nullopt;
}

class TurnService {
 public:
  explicit TurnService(const std::vector<std::string>& approved)
      : approved_(approved.begin(), approved.end()) {}

  bool approves(const std::string& tool, const Json& arguments, const std::stop_token& stop) {
    if (is_approved(tool)) return true;
    if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) {
      print_notice(fmt::format(
          "refused a call of {0}: there is no terminal to ask on; --approve {0} allows it", tool));
      return false;
    }
    const std::scoped_lock one_at_a_time(terminal_);
    return !stop.stop_requested() && (is_approved(tool) || ask(tool, arguments, stop));
  }

 private:
  bool is_approved(const std::string& tool) {
    const std::scoped_lock lock(mutex_);
    return approved_.contains(tool);
  }

  bool ask(const std::string& tool, const Json& arguments, const std::stop_token& stop) {
    // What was typed before the question is no answer to it.
    tcflush(STDIN_FILENO, TCIFLUSH);
    const OpenQuestion question(fmt::format(
        "\nThe agent wants to call {0} with:\n{1}\nAllow {0}? [y]es, [N]o, [a]lways in this run: ",
        tool, shown_safely(arguments)));
    const std::optional<std::string> answer = read_answer(stop);
    if (!answer) std::ignore = std::fputs("(not allowed)\n", stderr);
    if (answer != "a" && answer != "always")
      return answer == "y" || answer == "Y" || answer == "yes";
    const std::scoped_lock lock(mutex_);
    approved_.insert(tool);
    return true;
  }

  std::mutex terminal_;
  std::mutex mutex_;
  std::set<std::string> approved_;
};

}  // namespace

std::string shown_safely(const Json& arguments) {
  const std::string text = arguments.dump(2, ' ', false, Json::error_handler_t::replace);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::string shown;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    UChar32 c = 0;
    U8_NEXT(bytes, offset, text.size(), c);  // NOLINT(bugprone-*): ICU's macro
    const bool is_visible =
        u_isgraph(c) != 0 && u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0;
    shown += is_visible || c == ' ' || c == '\n' ? text.substr(start, offset - start)
                                                 : fmt::format("\\u{{{:x}}}", c);
  }
  return shown;
}

Approver terminal_approver(const Invocation& invocation) {
  if (invocation.defers_approvals) {
    return
        [approved = invocation.approved](const std::string& tool, const Json&, const ToolContext&,
                                         const std::function<void(bool)>& decide) {
          if (std::ranges::count(approved, tool) > 0) decide(true);
        };
  }
  return [turn_service = std::make_shared<TurnService>(invocation.approved)](
             const std::string& tool, const Json& arguments, const ToolContext& context,
             const std::function<void(bool)>& decide) {
    decide(turn_service->approves(tool, arguments, context.stop));
  };
}

}  // namespace tine::cli
