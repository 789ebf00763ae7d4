# The machines see no CAF, no Asio and no I/O.
tine_library(tine_machines
  SOURCES
    machines/agent.cpp machines/agent_forks.cpp machines/join.cpp machines/tool_forks.cpp machines/agent_loop.cpp machines/call_gate.cpp machines/call_runner.cpp
    machines/curator.cpp machines/executor.cpp machines/fork.cpp machines/main_agent.cpp
    machines/merge.cpp machines/results.cpp machines/rulebook.cpp machines/schema.cpp
    machines/shaped_reply.cpp machines/window.cpp
  USES tine_context
  USES_PRIVATELY $<BUILD_INTERFACE:tine::valijson>)
# Without this, a bad schema aborts the process.
target_compile_definitions(tine_machines PRIVATE VALIJSON_USE_EXCEPTIONS=1)

if(TINE_WORKERS)
  tine_library(tine_wire
    SOURCES remote/address.cpp remote/tls_errors.cpp remote/wire.cpp
    USES tine_net
    USES_PRIVATELY caf::core caf::io caf::openssl OpenSSL::SSL)
else()
  tine_library(tine_wire SOURCES remote/left_out.cpp USES tine_protocols)
endif()

tine_library(tine_runtime
  SOURCES
    live/actor_system.cpp live/application_calls.cpp live/approvals.cpp live/archive.cpp
    live/archive_erasure.cpp live/assembly.cpp live/driver.cpp live/editions.cpp
    live/effect_runner.cpp live/housekeeper.cpp live/live_turn.cpp live/loop_thread.cpp
    live/make_blueprint.cpp live/originals.cpp live/request_guard.cpp live/standstill.cpp
    live/call_spreader.cpp live/children.cpp live/file_shelf.cpp live/fork_calls.cpp live/tool_run.cpp live/turn_archive.cpp live/turn_guard.cpp
    turns/decisions.cpp turns/turn_service.cpp turns/turn_service_open_turns.cpp turns/launcher.cpp
    turns/foreign_turns.cpp turns/requests.cpp turns/local_turns.cpp
    jobs/governor.cpp jobs/intake.cpp jobs/job.cpp jobs/job_store.cpp jobs/output.cpp jobs/plan.cpp
    jobs/recording.cpp jobs/reduce.cpp jobs/report.cpp jobs/row_line.cpp jobs/row_work.cpp jobs/runner.cpp
    replay/branch.cpp replay/recheck.cpp replay/replay.cpp replay/replay_trace.cpp
    replay/recorded_model.cpp replay/rerun.cpp replay/scratch.cpp replay/transcript.cpp
    replay/transcript_changes.cpp telemetry/agent_watch.cpp telemetry/exporter.cpp
    runtime.cpp turn.cpp
    remote/worker_pool.cpp remote/gateway.cpp remote/remote_executor.cpp remote/identity.cpp remote/remote_executors.cpp
    remote/placement.cpp remote/protocol.cpp worker.cpp
  USES tine_llm tine_machines tine_memory tine_postgres tine_prompts tine_retrieval tine_trace
  USES_PRIVATELY caf::core simdjson::simdjson tine_wire)

tine_library(tine_simulation
  SOURCES simulation/faulty_storage.cpp simulation/invariants.cpp simulation/lives.cpp
    simulation/simulation.cpp simulation/world.cpp simulation/world_forks.cpp
  USES tine_runtime)

tine_optimise_lightly(tine_simulation)
