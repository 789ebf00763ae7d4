#pragma once

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tine::bench {

struct Cost {
  double seconds = 0;
  double megabytes = 0;
};

/// Runs `work` in a process of its own, so that its peak memory can be read.
template <class Work>
Cost in_child(Work work, int expected_status = 0) {
  const auto start = std::chrono::steady_clock::now();
  std::ignore = std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) _exit(work() && std::fflush(stdout) == 0 ? 0 : 1);
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) < 0 || status != expected_status) {
    throw std::runtime_error("a step failed");
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {elapsed.count(), static_cast<double>(usage.ru_maxrss) / 1024};
}

/// Returns the exit status.
inline int in_scratch_folder(
    const std::function<void(const std::filesystem::path& folder)>& report) {
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("tine-bench-{}", getpid());
  int status = 0;
  try {
    std::filesystem::create_directories(folder);
    report(folder);
  } catch (const std::exception& cause) {
    fmt::print(stderr, "{}\n", cause.what());
    status = 1;
  }
  std::filesystem::remove_all(folder);
  return status;
}

}  // namespace tine::bench
