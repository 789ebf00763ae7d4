#pragma once

#include <atomic>

#include "actors/live/request_guard.hpp"
#include "actors/live/tool_run.hpp"
#include "actors/machines/rulebook.hpp"
#include "net/loop.hpp"
#include "protocols/effects.hpp"
#include "protocols/provider.hpp"
#include "tine/runtime.hpp"

namespace tine::remote {
class WorkerPool;
}

namespace tine::telemetry {
class Exporter;
}

namespace tine::live {

class CallSpreader;

/// Who wants to know what agents do, besides the trace.
struct Watchers {
  bool detailed_events = false;
  telemetry::Exporter* exporter = nullptr;
};

/// What a turn may use on its event loop. All of it outlives the turn.
struct Services {
  const Application& application;
  const Rulebook& rulebook;
  const Log& log;
  net::BlockingPool& tool_pool;
  net::BlockingPool& disk_pool;  ///< Apart, so that stuck tools cannot hold up an answer.
  net::Loop& loop;
  ModelClient& model;
  PrefixGuard& prefix_guard;
  const ToolGates& gates;
  const std::function<void(const CallReport&)>& on_model_call;
  std::string context_version;
  std::function<Json(const std::string& user, const UseStore&)>
      use_store;                        ///< For the curator only. It blocks.
  llm::Scheduler* scheduler = nullptr;  ///< Of the executors' model.
  remote::WorkerPool* worker_pool = nullptr;
  const Rulebook* todays_rulebook = nullptr;  ///< Set if `rulebook` is of an earlier edition.
  ModelClient* executor_model = nullptr;      ///< Null if they share `model`.
  Watchers watchers;
  CallSpreader* spreader = nullptr;         ///< Null if its model calls stay on this loop.
  std::atomic<int>* model_calls = nullptr;  ///< How many the spreader has put here.

  ModelClient& model_of(const AgentId& agent) const {
    return executor_model != nullptr && agent.has_executor_model() ? *executor_model : model;
  }
};

}  // namespace tine::live
