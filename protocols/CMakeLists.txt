tine_library(tine_protocols
  SOURCES dialogue.cpp errors.cpp history.cpp json.cpp limits.cpp names.cpp nearest.cpp secrets.cpp
    result_json.cpp tags.cpp text.cpp tokens.cpp tool_reply.cpp
  USES_PRIVATELY ICU::uc PkgConfig::xxhash)
