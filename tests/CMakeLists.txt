# Optimising doctest's macros would double the build's time and speed up nothing.
add_compile_options(-O0)
# Tests of one folder need not keep their private names apart.
if(TINE_UNITY_BATCH EQUAL 0)
  set(TINE_UNITY_BATCH 8)
endif()

tine_library(tine_test_main
  SOURCES support/main.cpp support/scratch_folder.cpp
  USES doctest::doctest tine_protocols)
tine_library(tine_test_postgres SOURCES support/postgres.cpp USES tine_postgres)
tine_library(tine_test_rig SOURCES support/rig.cpp USES tine_mock tine_test_main tine_test_postgres)
tine_library(tine_test_peer SOURCES support/raw_server.cpp USES tine_test_main OpenSSL::SSL)

set(with_postgres ${PROJECT_SOURCE_DIR}/scripts/with-postgres)

# One program for each folder, from every *_test.cpp in it.
function(tine_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  string(REPLACE "/" "_" name ${folder})
  tine_executable(${name}_tests SOURCES ${sources} USES tine_test_main ${ARGN})
  target_compile_definitions(${name}_tests PRIVATE TINE_ROOT="${PROJECT_SOURCE_DIR}")
  if(name STREQUAL "cluster")
    set(launcher ${with_postgres})
  endif()
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${name}_tests>)
endfunction()

add_test(NAME layers
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

set(archives agents context llm machines memory net postgres prompts protocols retrieval runtime text
  tools trace wire)
if(TINE_SHOP)
  list(APPEND archives catalog files import shop simulation)
endif()
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:tine_\\0>")
if(NOT TINE_QUICK_LINKS)
  add_test(NAME symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols ${CMAKE_NM} ${archives})
endif()

tine_tests(protocols)
tine_tests(prompts tine_prompts)
tine_tests(net tine_net tine_test_peer)
tine_tests(llm tine_llm tine_test_peer)
tine_tests(memory tine_test_postgres SQLite::SQLite3)
tine_tests(trace tine_trace)
tine_tests(actors tine_simulation tine_test_peer tine_test_rig)
tine_tests(tools tine_machines tine_retrieval tine_test_peer tine_tools)
tine_tests(agents tine_agents tine_runtime)
tine_tests(load tine_load tine_server tine_test_rig)
tine_tests(server tine_server)
tine_tests(cluster tine_test_rig)
# The same tests again on the other store, but for those that damage or read a trace's file.
add_test(NAME memory_postgres COMMAND ${with_postgres} $<TARGET_FILE:memory_tests>)
add_test(NAME actors_postgres COMMAND ${with_postgres} $<TARGET_FILE:actors_tests>
  --source-file=*/approval_*,*/erasure_*,*/files_*,*/fork_*,*/embedding_*,*/job_*,*/keys_*,*/retention_*,*/sessions_*)
tine_executable(fake_mcp_server SOURCES tools/fake_server.cpp USES tine_protocols)
add_dependencies(tools_tests fake_mcp_server)
add_dependencies(agents_tests fake_mcp_server)
set_source_files_properties(agents/agent_file_test.cpp cli/app_test.cpp tools/mcp_stdio_test.cpp
  PROPERTIES COMPILE_DEFINITIONS TINE_FAKE_MCP="$<TARGET_FILE:fake_mcp_server>")
if(TINE_SHOP)
  tine_tests(shop/catalog tine_catalog)
  tine_tests(shop/import tine_import)
  tine_tests(shop tine_prompts tine_shop tine_test_peer tine_test_rig)
  tine_tests(cli tine_shop tine_test_rig)
  target_sources(cli_tests PRIVATE support/process.cpp)
  add_dependencies(cli_tests fake_mcp_server tine_cli)
  target_compile_definitions(cli_tests PRIVATE TINE_PROGRAM="$<TARGET_FILE:tine_cli>")
  add_test(NAME cli_postgres COMMAND ${with_postgres} $<TARGET_FILE:cli_tests> --source-file=*/map_*)
  tine_executable(live_tests SOURCES live/llama_cpp_test.cpp USES tine_shop tine_test_rig)
  set_target_properties(live_tests PROPERTIES EXCLUDE_FROM_ALL ON)
  add_test(NAME load_file_limit COMMAND sh -c [[ulimit -n 128 && exec "$@"]] sh
    $<TARGET_FILE:tine_cli> load --forks 200 --delay-ms 20 --turns 1 --no-retries
    --set http.idle_timeout_s=5 --data ${CMAKE_CURRENT_BINARY_DIR})
  set_tests_properties(load_file_limit PROPERTIES PASS_REGULAR_EXPRESSION "limit of 128 open files")
  add_test(NAME prompt_lint COMMAND tine_cli prompt lint --data ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME simulation COMMAND tine_cli simulate --seeds 2000 --data ${CMAKE_CURRENT_BINARY_DIR})
endif()
add_subdirectory(released)
