tine_library(tine_server
  SOURCES
    agui.cpp byte_budget.cpp chat.cpp chat_links.cpp event_log.cpp guard.cpp http.cpp kept_logs.cpp
    listener.cpp metrics.cpp openai.cpp pages.cpp probe.cpp server.cpp sessions.cpp
    trace_routes.cpp turns.cpp viewer.cpp
    front_page.cpp memory_routes.cpp
  USES tine_agents tine_runtime)

foreach(file openapi.yaml page/index.html page/viewer.html page/style.css page/dom.js page/api.js
    page/chat.js page/answer.js page/approval.js page/panels.js page/lanes.js page/viewer.js
    page/open_viewer.js page/chat.css page/chats.js page/conversation.js page/markdown.js
    page/memory.js page/offers.js page/problems.js page/working.js)
  get_filename_component(name ${file} NAME)
  string(REPLACE "." "_" name ${name})
  tine_embed(tine_server ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
