#include "bench/load/process.hpp"

#include <array>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tine/error.hpp"

namespace tine::load {
namespace {

double status_megabytes(std::string_view name) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name)) return std::stod(line.substr(name.size())) / 1024;
  }
  return 0;
}

}  // namespace

double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

int cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

double resident_megabytes() {
  return status_megabytes("VmRSS:");
}

double peak_megabytes() {
  return status_megabytes("VmHWM:");
}

void reset_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
}

double thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

double cpu_wait_seconds() {
  double sum_ns = 0;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    double running_ns = 0;
    double waiting_ns = 0;
    std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
    sum_ns += waiting_ns;
  }
  return sum_ns / 1e9;
}

MockProcess::MockProcess(const std::vector<std::string>& arguments) {
  std::vector<const char*> words{"tine", "mock"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  words.push_back(nullptr);
  std::array<int, 2> ends{};
  id_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();  // Ctrl-C is for the test, which still has the mock's metrics to read.
    dup2(ends[1], STDOUT_FILENO);
    execv("/proc/self/exe", const_cast<char* const*>(words.data()));
    _exit(1);
  }
  if (id_ < 0) throw Exception(ErrorCode::internal, "cannot start a process for the mock");
  close(ends[1]);
  for (char c = 0; read(ends[0], &c, 1) == 1 && c != '\n';) base_url_ += c;
  close(ends[0]);
  if (base_url_.starts_with("http://")) return;
  end();
  throw Exception(ErrorCode::bad_setting, "the mock did not start");
}

void MockProcess::end() const {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

}  // namespace tine::load
