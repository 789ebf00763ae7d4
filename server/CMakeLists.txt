tine_library(tine_server
  SOURCES
    adoption.cpp agui.cpp chat.cpp event_log.cpp guard.cpp handover.cpp http.cpp ledger.cpp
    listener.cpp metrics.cpp openai.cpp pages.cpp recorded_turns.cpp server.cpp sessions.cpp
    turns.cpp viewer.cpp
  USES tine_agents tine_runtime
  USES_PRIVATELY Boost::url OpenSSL::Crypto)

foreach(file openapi.yaml page/index.html page/viewer.html page/style.css page/dom.js page/api.js
    page/chat.js page/answer.js page/panels.js page/lanes.js page/viewer.js page/open_viewer.js)
  get_filename_component(name ${file} NAME)
  string(REPLACE "." "_" name ${name})
  tine_embed(tine_server ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
