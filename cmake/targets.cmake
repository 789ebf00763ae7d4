# How every target of this project is built.

find_program(TINE_CCACHE ccache)
if(TINE_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # In depend mode, a miss does not run the preprocessor a second time.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    ${CMAKE_COMMAND} -E env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${TINE_CCACHE})
endif()

if(TINE_QUICK_LINKS)
  find_program(TINE_MOLD mold)
  add_link_options($<$<BOOL:${TINE_MOLD}>:-fuse-ld=mold>)
endif()

add_library(tine_base INTERFACE)
target_compile_features(tine_base INTERFACE cxx_std_20)
target_include_directories(tine_base INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tine_base INTERFACE
  $<BUILD_INTERFACE:tine::boost> fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

function(tine_configure target)
  target_link_libraries(${target} PUBLIC tine_base)
  # The libraries may end up in a shared object, and a precompiled header needs the same flags in all.
  target_compile_options(${target} PRIVATE -fPIC -fno-semantic-interposition)
  target_compile_options(${target} PRIVATE
    # hide-symbols cannot see into objects that are compiled at link time.
    -fno-lto
    # GCC would spend a tenth of its time on collecting its own garbage.
    $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>
    # So that ccache can keep the precompiled header.
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  if(TINE_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${TINE_UNITY_BATCH})
    # GCC takes each included source for a header, where an anonymous namespace would be a mistake.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  # Each level of optimisation needs a precompiled header of its own.
  set(owner tine_protocols)
  if(CMAKE_CURRENT_SOURCE_DIR STREQUAL "${PROJECT_SOURCE_DIR}/tests")
    set(owner tine_test_main)
  elseif(target STREQUAL "tine_light_header")
    set(owner ${target})
  endif()
  if(target STREQUAL owner)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <condition_variable> <deque> <filesystem> <fstream> <functional> <future>
      <list> <map> <memory> <mutex> <optional> <random> <ranges> <set> <sstream> <string> <thread>
      <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>)
  else()
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()

function(tine_library target)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;USES_PRIVATELY" ${ARGN})
  add_library(${target} STATIC ${ARG_SOURCES})
  tine_configure(${target})
  target_link_libraries(${target} PUBLIC ${ARG_USES} PRIVATE ${ARG_USES_PRIVATELY})
  if(NOT TINE_QUICK_LINKS)
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
      COMMAND sh ${PROJECT_SOURCE_DIR}/cmake/hide-symbols ${CMAKE_NM} ${CMAKE_OBJCOPY} $<TARGET_FILE:${target}>)
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# For code that a fork spends little time in. It compiles in two thirds of the time, since these
# passes cost the most and GCC still inlines without them.
set(tine_light_options -O1 -fno-dse -fno-forward-propagate -fno-ipa-modref -fno-tree-dominator-opts
  -fno-tree-dse -fno-tree-fre -fno-tree-pta)
function(tine_optimise_lightly)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT CMAKE_BUILD_TYPE STREQUAL "Release")
    return()
  endif()
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE ${tine_light_options})
    target_precompile_headers(${target} REUSE_FROM tine_light_header)
  endforeach()
endfunction()

file(CONFIGURE OUTPUT empty.cpp CONTENT "\n")
add_library(tine_light_header OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
tine_configure(tine_light_header)
target_compile_options(tine_light_header PRIVATE "$<$<CXX_COMPILER_ID:GNU>:${tine_light_options}>")

# Defines tine::<name>, which links the given libraries but shows only include/ and nlohmann_json.
function(tine_public_library name)
  set(target tine_public_${name})
  add_library(${target} INTERFACE)
  add_library(tine::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} INTERFACE nlohmann_json::nlohmann_json)
  foreach(library IN LISTS ARGN)
    if(NOT library MATCHES "^tine_public_")
      set(library $<LINK_ONLY:${library}>)
    endif()
    target_link_libraries(${target} INTERFACE ${library})
  endforeach()
endfunction()

function(tine_executable target)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(${target} ${ARG_SOURCES})
  tine_configure(${target})
  target_link_libraries(${target} PRIVATE ${ARG_USES})
endfunction()

# Compiles a text file into `target` as `extern const std::string_view tine::embedded::<name>`,
# so that the binary runs from any folder.
function(tine_embed target name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace tine::embedded {
extern const std::string_view @name@ = R"tine_embedded(@text@)tine_embedded";
}
]])
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()
