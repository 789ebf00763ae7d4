#include "tools/mcp/stdio_channel.hpp"

#include <fmt/format.h>

#include "protocols/json.hpp"
#include "protocols/text.hpp"
#include "tools/mcp/child_process.hpp"

namespace tine::mcp {
namespace {

using Manner = ChildProcess::Manner;

constexpr std::size_t max_log_line_bytes = std::size_t{64} * 1024;
constexpr std::size_t max_unsent_bytes = std::size_t{64} << 20;

/// Cuts a stream into lines, and passes over those that are too long.
class Lines {
 public:
  Lines(std::size_t max_bytes, std::function<void(std::string)> on_line, net::Task on_too_long)
      : max_bytes_(max_bytes), on_line_(std::move(on_line)), on_too_long_(std::move(on_too_long)) {}

  void feed(std::string_view bytes) {
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
      append(bytes.substr(0, end));
      if (!std::exchange(skipping_, false)) on_line_(std::exchange(line_, ""));
      bytes.remove_prefix(end + 1);
    }
    append(bytes);
  }

 private:
  void append(std::string_view bytes) {
    if (skipping_) return;
    line_ += bytes;
    if (line_.size() <= max_bytes_) return;
    line_.clear();
    skipping_ = true;
    on_too_long_();
  }

  std::size_t max_bytes_;
  std::function<void(std::string)> on_line_;
  net::Task on_too_long_;
  std::string line_;
  bool skipping_ = false;
};

class StdioChannel final : public Channel {
 public:
  StdioChannel(net::Loop& loop, const Setup& setup, OnLost on_lost)
      : Channel(loop, setup),
        on_lost_(std::move(on_lost)),
        output_(
            setup.options().message_bytes, [this](std::string line) { receive(std::move(line)); },
            [this, limit = setup.options().message_bytes] {
              give_up(fmt::format("sent a message of more than {} bytes", limit));
            }),
        errors_(
            max_log_line_bytes, [this](const std::string& line) { log(line); },
            [this] { log("(a line too long to show)"); }),
        child_(loop, setup.options(),
               {.on_output = std::bind_front(&Lines::feed, &output_),
                .on_error_output = std::bind_front(&Lines::feed, &errors_),
                .on_gone = [this] { give_up(""); }}) {}

  ~StdioChannel() override { child_.stop(Manner::prompt); }

  void close(net::Task on_closed) override {
    ending_ = true;
    child_.stop(Manner::polite);
    later(std::move(on_closed));
  }

 private:
  void send_request(Id /*id*/, const Json& message, const Request& /*request*/) override {
    send_one_way(message, {});
  }

  void send_one_way(const Json& message, net::Task on_sent) override {
    if (child_.unsent_bytes() > max_unsent_bytes) return give_up("does not read its input");
    child_.write(dump_json(message) + '\n');
    if (on_sent) later(std::move(on_sent));
  }

  void log(const std::string& line) {
    if (trim(line).empty()) return;
    last_words_ = line;
    setup().log(LogLevel::info, line);
  }

  /// Without a `fault`, the process is ending of its own accord.
  void give_up(const std::string& fault) {
    if (std::exchange(ending_, true)) return;
    later([this, fault] {
      std::string cause = child_.stop(fault.empty() ? Manner::polite : Manner::prompt);
      errors_.feed("\n");
      if (!last_words_.empty()) cause += fmt::format(", after saying: {}", trim(last_words_));
      // After the replies that were among its last output.
      later([on_lost = on_lost_, cause = fault.empty() ? cause : fault] { on_lost(cause); });
    });
  }

  OnLost on_lost_;
  Lines output_;
  Lines errors_;
  std::string last_words_;
  bool ending_ = false;
  ChildProcess child_;
};

}  // namespace

std::unique_ptr<Channel> open_stdio(net::Loop& loop, const Setup& setup, OnLost on_lost) {
  return std::make_unique<StdioChannel>(loop, setup, std::move(on_lost));
}

}  // namespace tine::mcp
