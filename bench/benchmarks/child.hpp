#pragma once

#include <array>
#include <csignal>
#include <ctime>
#include <fstream>
#include <functional>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tine::bench {

/// Of all its threads; 0 if it has gone.
inline double cpu_seconds_of(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

/// A process that serves until this object goes. `serve` is given the way to say its URL.
class Child {
 public:
  using Announce = std::function<void(const std::string& url)>;

  explicit Child(const std::function<void(const Announce&)>& serve) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
    id_ = fork();
    if (id_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      serve([&](const std::string& text) {
        std::ignore = write(ends[1], text.data(), text.size());
        close(ends[1]);
        pause();
      });
      _exit(1);
    }
    close(ends[1]);
    for (char c = 0; read(ends[0], &c, 1) == 1;) url += c;
    close(ends[0]);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  double cpu_seconds() const { return cpu_seconds_of(id_); }

  double megabytes() const {
    double pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", id_)) >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
  }

  std::string url;

 private:
  pid_t id_ = 0;
};

}  // namespace tine::bench
