tine_library(tine_server
  SOURCES
    agui.cpp byte_budget.cpp chat.cpp chat_links.cpp event_log.cpp guard.cpp http.cpp kept_logs.cpp
    listener.cpp metrics.cpp openai.cpp pages.cpp probe.cpp server.cpp sessions.cpp
    trace_routes.cpp turns.cpp viewer.cpp
    front_page.cpp memory_routes.cpp
    folder_traces.cpp run_index.cpp run_query.cpp run_routes.cpp stored_traces.cpp trace_view.cpp
    viewer_turn.cpp
  USES tine_agents tine_runtime)

tine_embed(tine_server openapi_yaml ${CMAKE_CURRENT_SOURCE_DIR}/openapi.yaml)

# Each file in page/ is built in, and served under its name.
file(GLOB pages CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(lookups "")
foreach(file IN LISTS pages)
  get_filename_component(name ${file} NAME)
  file(READ ${file} text)
  string(APPEND lookups "  if (name == \"${name}\") return R\"tine_page(${text})tine_page\";\n")
endforeach()
set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_pages.cpp)
file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace tine::embedded {
std::string_view page_file(std::string_view name) {
@lookups@  return {};
}
}
]])
target_sources(tine_server PRIVATE ${source})
set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
tine_optimise_lightly(tine_server)
