tine_library(tine_protocols
  SOURCES agent_id.cpp dialogue.cpp errors.cpp history.cpp json.cpp limits.cpp names.cpp
    nearest.cpp parts.cpp result_json.cpp secrets.cpp tags.cpp text.cpp tokens.cpp tool_reply.cpp
  USES_PRIVATELY ICU::uc PkgConfig::xxhash)
