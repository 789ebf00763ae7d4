#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "bench/mock/server.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/postgres.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tine/runtime.hpp"

namespace tine::test {

using bench::MockReply;
using bench::MockRequest;
using Script = std::function<MockReply(const MockRequest&)>;

/// A mock server that keeps its requests, and runtime options that lead to it over real sockets.
class Rig {
 public:
  explicit Rig(Script script, bench::MockOptions server = {});

  /// Set these before the first call of `runtime`.
  Limits limits;
  ProviderOptions provider;
  ContextOptions context;
  int threads = 1;
  std::string store = new_database();

  RuntimeOptions options() const;
  Runtime& runtime(Application application);

  std::vector<MockRequest> requests() const;
  const bench::MockServer& server() const { return server_; }
  const ScratchFolder& folder() const { return folder_; }
  /// From either store; "" if there is none.
  std::string trace(const std::string& session, bool curators = false) const;

 private:
  ScratchFolder folder_;
  mutable std::mutex mutex_;
  std::vector<MockRequest> requests_;
  bench::MockServer server_;
  std::optional<Runtime> runtime_;
};

/// A librarian whose `lookup` tool echoes its query: an application with no shopping in it.
Application librarian();
MergeStep count_step();

MockReply says(std::string text);
MockReply calls(const std::string& tool, const Json& arguments);
MockReply calls(std::vector<ToolCall> list);
MockReply dispatches(const std::vector<std::string>& tasks);
MockReply stalls();
MockReply fails(int status, std::string message = "no");

/// The task of an executor's request; "" for the main agent and the merge.
std::string task_of(const MockRequest& request);

/// The main agent forks `tasks` and then says "done"; `executor` plays the executors.
Script forking(std::vector<std::string> tasks, Script executor);

/// Looks its task up once, then reports it.
MockReply diligent_executor(const MockRequest& request);

/// The parsed tool results in a history, oldest first.
std::vector<Json> results_in(const History& history);

}  // namespace tine::test
