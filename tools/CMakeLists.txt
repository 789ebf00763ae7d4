tine_library(tine_tools
  SOURCES
    documents/index.cpp documents/passages.cpp documents/terms.cpp
    mcp/channel.cpp mcp/child_process.cpp mcp/connection.cpp mcp/content.cpp mcp/handshake.cpp
    mcp/http_channel.cpp mcp/mirrored_headers.cpp mcp/names.cpp mcp/schema.cpp mcp/server.cpp mcp/setup.cpp
    mcp/stdio_channel.cpp mcp/tools.cpp web_search.cpp
  USES tine_net
  USES_PRIVATELY OpenSSL::Crypto tine_memory tine_prompts tine_text)
target_compile_definitions(tine_tools PRIVATE TINE_VERSION="${PROJECT_VERSION}")

# Apart, so that the runtime needs no MCP client.
tine_library(tine_retrieval SOURCES documents/retrieval.cpp USES tine_protocols)
tine_optimise_lightly(tine_tools)
