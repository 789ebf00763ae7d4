tine_library(tine_protocols
  SOURCES agent_id.cpp approvals.cpp base64.cpp dialogue.cpp errors.cpp files.cpp history.cpp json.cpp limits.cpp
    json_writer.cpp names.cpp nearest.cpp parts.cpp result_json.cpp secrets.cpp sha256.cpp tags.cpp text.cpp
    tokens.cpp tool_reply.cpp whole_file.cpp words.cpp
  USES_PRIVATELY ICU::uc OpenSSL::Crypto PkgConfig::xxhash)
