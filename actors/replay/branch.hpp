#pragma once

#include <filesystem>
#include <istream>
#include <memory>

#include "tine/runtime.hpp"

namespace tine::replay {

/// Replays a trace up to a step, and goes on live from there to the end of that turn. It has a
/// session, a trace and a memory of its own, in a scratch folder that ends with it.
class Branch {
 public:
  /// Keeps the recorded limits. The prompt and the model may differ from the recording's; the tools
  /// only if no reply is kept. Throws `bad_input` if there is no such step or the tools differ.
  Branch(std::istream& trace, std::size_t step, Application application, RuntimeOptions options,
         bool side_effects);
  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;
  ~Branch();

  /// Those that lie beside the recorded trace.
  void take_files_of(const std::filesystem::path& trace);

  /// Throws if today's machines do not replay the steps that were kept.
  Turn start(Listener listener = {});

 private:
  struct Scratch;

  std::unique_ptr<Scratch> scratch_;
  std::string session_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace tine::replay
