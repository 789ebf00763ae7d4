#pragma once

// This process's use of the machine, and the mock's process.

#include <string>
#include <vector>

#include <sys/types.h>

namespace tine::load {

/// User and system time of all threads.
double cpu_seconds();
double thread_cpu_seconds();
/// How long its threads were ready to run and had no core.
double cpu_wait_seconds();
int cores();
double resident_megabytes();
double peak_megabytes();

/// Gives freed memory back and resets the peak, so that a stage is not charged for the one before.
void reset_memory();

/// This program again, as `tine mock`. It ends with this object, or with this process.
class MockProcess {
 public:
  /// Call it before any thread exists. Throws if the mock does not start.
  explicit MockProcess(const std::vector<std::string>& arguments);
  MockProcess(const MockProcess&) = delete;
  MockProcess& operator=(const MockProcess&) = delete;
  ~MockProcess() { end(); }

  const std::string& base_url() const { return base_url_; }

 private:
  void end() const;

  pid_t id_ = 0;
  std::string base_url_;
};

}  // namespace tine::load
