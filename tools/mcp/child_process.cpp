#include "tools/mcp/child_process.hpp"

#include <array>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tine::mcp {
namespace {

using namespace std::chrono_literals;
using Stream = boost::asio::posix::basic_stream_descriptor<boost::asio::io_context::executor_type>;
using Sink = std::function<void(std::string_view)>;

constexpr std::size_t read_bytes = std::size_t{64} * 1024;  // All that a pipe holds.
constexpr auto grace_after_eof = 2000ms;
constexpr auto grace_after_sigterm = 1000ms;
constexpr auto exit_poll = 2ms;

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) == 0) return;
    throw Exception(ErrorCode::overloaded,
                    "cannot make a pipe: " + std::generic_category().message(errno));
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_) {
      if (end >= 0) close(end);
    }
  }

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void give_reader(Stream& stream) { give(ends_[0], stream); }
  void give_writer(Stream& stream) { give(ends_[1], stream); }

  /// Has the kernel kill `group` when either end closes, as they do even if this process is killed.
  /// Unlike PR_SET_PDEATHSIG, that also reaches a server behind a launcher such as npx.
  void kill_on_close(pid_t group) const {
    for (const int end : ends_) {
      fcntl(end, F_SETOWN, -group);
      fcntl(end, F_SETSIG, SIGKILL);
      fcntl(end, F_SETFL, O_ASYNC);
    }
  }

 private:
  static void give(int& end, Stream& stream) {
    stream.assign(end);
    end = -1;
    stream.non_blocking(true);
  }

  std::array<int, 2> ends_{-1, -1};
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

pid_t spawn(const McpServer& options, const std::array<int, 3>& streams) {
  std::vector<std::string> arguments = options.command;
  std::vector<std::string> variables;
  variables.reserve(options.env.size());
  for (const auto& [name, value] : options.env)
    variables.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream, target++);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!options.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const int problem = posix_spawnp(&id, arguments.front().c_str(), &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (problem == 0) return id;
  throw Exception(ErrorCode::bad_setting,
                  fmt::format("cannot run {}{}: {}", arguments.front(),
                              options.directory.empty() ? "" : " in " + options.directory.string(),
                              std::generic_category().message(problem)));
}

}  // namespace

class ChildProcess::Impl : public std::enable_shared_from_this<Impl> {
 public:
  Impl(net::Loop& loop, Listener listener)
      : listener_(std::move(listener)),
        input_(loop.context()),
        output_(loop.context()),
        errors_(loop.context()),
        exit_(loop.context()) {}

  void start(const McpServer& options) {
    Pipe input;
    Pipe output;
    Pipe errors;
    input.give_writer(input_);
    output.give_reader(output_);
    errors.give_reader(errors_);
    lifeline_.emplace();
    id_ = spawn(options, {input.reader(), output.writer(), errors.writer()});
    lifeline_->kill_on_close(id_);
    keep_reading(output_, listener_.on_output);
    keep_reading(errors_, listener_.on_error_output);
    // The output stays open if a process that the server started has inherited it.
    if (const auto descriptor = static_cast<int>(syscall(SYS_pidfd_open, id_, 0));
        descriptor >= 0) {
      exit_.assign(descriptor);
      when_ready(exit_, Stream::wait_read, [this] { listener_.on_gone(); });
    }
  }

  void write(std::string_view bytes) {
    if (!input_.is_open()) return;
    const bool was_idle = unsent_.empty();
    unsent_ += bytes;
    if (was_idle) flush();
  }

  std::size_t unsent_bytes() const { return unsent_.size(); }

  std::string stop(Manner manner) {
    if (id_ == 0) return "";
    input_.close();
    if (manner == Manner::prompt || !exits_within(grace_after_eof)) {
      signal_group(SIGTERM);
      exits_within(grace_after_sigterm);
    }
    signal_group(SIGKILL);
    int status = 0;
    const bool is_known = waitpid(std::exchange(id_, 0), &status, 0) > 0;
    read_both();
    lifeline_.reset();
    for (Stream* stream : {&output_, &errors_, &exit_}) stream->close();
    if (!is_known) return "ended";
    return WIFEXITED(status) ? fmt::format("exited with status {}", WEXITSTATUS(status))
                             : fmt::format("was ended by signal {}", WTERMSIG(status));
  }

 private:
  void when_ready(Stream& stream, Stream::wait_type event, net::Task task) {
    stream.async_wait(event, [self = shared_from_this(),
                              task = std::move(task)](boost::system::error_code cancelled) {
      if (!cancelled && self->id_ != 0) task();
    });
  }

  /// False at the end of the stream.
  bool read_once(Stream& stream, const Sink& sink) {
    const ssize_t count = ::read(stream.native_handle(), block_.data(), block_.size());
    if (count > 0) sink({block_.data(), static_cast<std::size_t>(count)});
    return count > 0 || (count < 0 && errno == EAGAIN);
  }

  void read_both() {
    read_once(output_, listener_.on_output);
    read_once(errors_, listener_.on_error_output);
  }

  void keep_reading(Stream& stream, const Sink& sink) {
    when_ready(stream, Stream::wait_read, [this, &stream, &sink] {
      if (read_once(stream, sink)) return keep_reading(stream, sink);
      if (&stream == &output_) listener_.on_gone();
    });
  }

  void flush() {
    const ssize_t count = ::write(input_.native_handle(), unsent_.data(), unsent_.size());
    if (count < 0 && errno != EAGAIN) {
      input_.close();
      return listener_.on_gone();
    }
    unsent_.erase(0, std::max<ssize_t>(count, 0));
    if (!unsent_.empty()) when_ready(input_, Stream::wait_write, [this] { flush(); });
  }

  enum class Life { running, exited, reaped_elsewhere };

  /// Leaves it unreaped, so that its id cannot pass to another process.
  Life life() const {
    siginfo_t info{};
    if (waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return Life::reaped_elsewhere;
    return info.si_pid == 0 ? Life::running : Life::exited;
  }

  void signal_group(int number) const {
    if (life() != Life::reaped_elsewhere) kill(-id_, number);
  }

  bool exits_within(std::chrono::milliseconds time) {
    const auto deadline = std::chrono::steady_clock::now() + time;
    while (life() == Life::running) {
      if (std::chrono::steady_clock::now() >= deadline) return false;
      read_both();  // It cannot exit while it waits for room in a pipe.
      std::this_thread::sleep_for(exit_poll);
    }
    return true;
  }

  Listener listener_;
  Stream input_;
  Stream output_;
  Stream errors_;
  Stream exit_;
  std::optional<Pipe> lifeline_;
  pid_t id_ = 0;
  std::string unsent_;
  std::array<char, read_bytes> block_{};
};

ChildProcess::ChildProcess(net::Loop& loop, const McpServer& options, Listener listener)
    : impl_(std::make_shared<Impl>(loop, std::move(listener))) {
  impl_->start(options);
}

ChildProcess::~ChildProcess() {
  impl_->stop(Manner::prompt);
}

void ChildProcess::write(std::string_view bytes) {
  impl_->write(bytes);
}

std::size_t ChildProcess::unsent_bytes() const {
  return impl_->unsent_bytes();
}

std::string ChildProcess::stop(Manner manner) {
  return impl_->stop(manner);
}

}  // namespace tine::mcp
