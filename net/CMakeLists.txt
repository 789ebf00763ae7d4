tine_library(tine_net
  SOURCES
    connection.cpp fair_pool.cpp file_limit.cpp headers.cpp http_client.cpp loop.cpp proxy.cpp
    sse.cpp url.cpp
  USES tine_protocols
  USES_PRIVATELY OpenSSL::SSL PkgConfig::uriparser)
