tine_library(tine_mock
  SOURCES
    mock_anthropic.cpp mock_body.cpp mock_chat.cpp mock_model.cpp mock_responses.cpp mock_rules.cpp
    mock_server.cpp mock_service.cpp mock_wire.cpp standard_turn.cpp
  USES tine_runtime
  USES_PRIVATELY simdjson::simdjson)

tine_library(tine_load
  SOURCES
    load/comparison.cpp load/findings.cpp load/html.cpp load/plan.cpp load/plot.cpp load/process.cpp
    load/recordings.cpp load/report.cpp load/run.cpp load/scenario.cpp load/schedule.cpp
    load/script.cpp load/served_turns.cpp load/server_metrics.cpp load/shaped_provider.cpp
    load/stage.cpp load/stand_in.cpp load/steadiness.cpp load/table.cpp load/tally.cpp
    load/tool_watch.cpp load/verdict.cpp load/wording.cpp
  USES tine_agents tine_mock)
tine_optimise_lightly(tine_load)

if(TINE_TESTS)
  tine_executable(fork_cpu SOURCES fork_cpu.cpp USES tine_mock)
  tine_executable(long_session SOURCES long_session.cpp USES tine_mock)
  tine_executable(serve_load SOURCES serve_load.cpp USES tine_load tine_server)
  tine_executable(cluster_cost SOURCES cluster_cost.cpp USES tine_load)
  tine_executable(store_distance SOURCES distant_socket.cpp store_distance.cpp USES tine_mock tine_server)
  tine_executable(recall_scale SOURCES recall_scale.cpp USES tine_memory)
  tine_executable(rate_limit SOURCES rate_limit.cpp USES tine_mock)
  tine_executable(hedging SOURCES hedging.cpp USES tine_mock)
  tine_executable(replay_scale SOURCES replay_scale.cpp USES tine_mock)
endif()
if(TINE_TESTS AND TINE_SHOP)
  tine_executable(catalog_fit SOURCES catalog_fit.cpp catalog_sets.cpp catalog_training.cpp USES tine_import)
  tine_executable(catalog_scale SOURCES catalog_scale.cpp USES tine_import)
  tine_executable(job_scale SOURCES job_scale.cpp USES tine_files tine_mock)
endif()
