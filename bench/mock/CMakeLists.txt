tine_library(tine_mock
  SOURCES
    anthropic.cpp body.cpp chat.cpp model.cpp responses.cpp rules.cpp server.cpp service.cpp wire.cpp
    standard_turn.cpp
  USES tine_runtime
  USES_PRIVATELY simdjson::simdjson)
