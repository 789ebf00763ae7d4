#pragma once

#include <filesystem>
#include <istream>
#include <memory>

#include "actors/replay/scratch.hpp"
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

  /// Those that lie beside the recorded trace.
  void take_files_of(const std::filesystem::path& trace) const { scratch_.take_files_of(trace); }

  /// Throws if today's machines do not replay the steps that were kept.
  Turn start(Listener listener = {});

 private:
  Scratch scratch_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace tine::replay
