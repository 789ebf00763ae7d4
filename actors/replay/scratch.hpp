#pragma once

#include <filesystem>
#include <functional>

#include "actors/live/archive.hpp"
#include "tine/runtime.hpp"
#include "trace/session_trace.hpp"

namespace tine::replay {

/// A session of its own in a data folder that ends with it, for running a recording anew.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& session() const { return session_; }
  std::filesystem::path trace_file() const;

  /// Keeps a runtime to this folder.
  void confine(RuntimeOptions& options) const;
  /// Those that lie beside that trace.
  void take_files_of(const std::filesystem::path& trace) const;
  void write(const std::string& user, const Blueprint& blueprint,
             const std::function<void(trace::SessionTrace&)>& add_records) const;

 private:
  std::filesystem::path folder_;
  std::string session_ = live::new_session_id();
};

}  // namespace tine::replay
