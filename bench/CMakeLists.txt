tine_library(tine_mock
  SOURCES
    mock_anthropic.cpp mock_body.cpp mock_chat.cpp mock_model.cpp mock_responses.cpp mock_server.cpp
    mock_service.cpp mock_wire.cpp standard_turn.cpp
  USES tine_runtime
  USES_PRIVATELY simdjson::simdjson)

if(TINE_TESTS)
  tine_executable(fork_cpu SOURCES fork_cpu.cpp USES tine_mock)
  tine_executable(recall_scale SOURCES recall_scale.cpp USES tine_memory)
  tine_executable(rate_limit SOURCES rate_limit.cpp USES tine_mock)
  tine_executable(replay_scale SOURCES replay_scale.cpp USES tine_mock)
endif()
if(TINE_TESTS AND TINE_SHOP)
  tine_executable(catalog_scale SOURCES catalog_scale.cpp USES tine_import)
endif()
