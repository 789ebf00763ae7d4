#pragma once

#include <string>
#include <vector>

#include "bench/load/shaped_provider.hpp"
#include "tine/application.hpp"

namespace tine::load {

/// A value that meets the schema's types, bounds and choices. Strings differ by `variant`.
Json example_of(const Json& schema, int variant = 1);

/// Plays a user's agent where the model is the mock: the main agent forks, each executor calls the
/// agent's real tools, and all then answer in the shape that the agent asks for.
class StandIn {
 public:
  /// Each of `calls` is TOOL or TOOL=JSON. With none, each read-only tool that needs no approval is
  /// called with example arguments. Throws `bad_input`.
  StandIn(const Application& application, const std::vector<std::string>& calls,
          const std::vector<std::string>& approved);

  /// The next reply of the agent with this history.
  PlannedReply reply_to(const History& history, int forks) const;

 private:
  struct Call {
    ToolCall call;
    Callers callers;
  };

  void add(const Tool& tool, const Json& arguments);
  Message next_message(const History& history, int forks) const;

  std::vector<Call> calls_;
  Json demand_schema_, result_schema_, output_schema_;
};

}  // namespace tine::load
