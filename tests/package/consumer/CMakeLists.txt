# A user's project. It takes Tine from TINE_GIT, from TINE_FOLDER, or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
get_cmake_property(watched VARIABLES)
list(FILTER watched INCLUDE REGEX "^CMAKE_")
list(APPEND watched BUILD_TESTING CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_EXTENSIONS
  CMAKE_POSITION_INDEPENDENT_CODE CMAKE_PROJECT_VERSION CPACK_GENERATOR)
foreach(name IN LISTS watched)
  set(before_${name} "${${name}}")
endforeach()

# The host's own Boost, under the names that find_package(Boost) would give it.
if(OTHER_BOOST)
  set(Boost_INCLUDE_DIR ${OTHER_BOOST} CACHE PATH "")
  add_library(Boost::headers INTERFACE IMPORTED)
  target_include_directories(Boost::headers INTERFACE ${OTHER_BOOST})
endif()

if(TINE_GIT)
  include(FetchContent)
  FetchContent_Declare(tine GIT_REPOSITORY ${TINE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(tine)
elseif(TINE_FOLDER)
  add_subdirectory(${TINE_FOLDER} tine-build)
else()
  find_package(tine ${TINE_WANTED} REQUIRED COMPONENTS shop)
endif()

foreach(name IN LISTS watched)
  if(NOT "${${name}}" STREQUAL "${before_${name}}")
    message(FATAL_ERROR "Tine changed ${name} from '${before_${name}}' to '${${name}}'")
  endif()
endforeach()

file(CONFIGURE OUTPUT hidden.cpp CONTENT [[
#if __has_include("protocols/json.hpp") || defined(FMT_SHARED) || defined(BOOST_ALL_NO_LIB)
#error "Tine shows more than its public headers"
#endif
]])
add_executable(first first.cpp ${CMAKE_CURRENT_BINARY_DIR}/hidden.cpp)
target_link_libraries(first PRIVATE tine::tine)

add_executable(shopping EXCLUDE_FROM_ALL shopping.cpp ${CMAKE_CURRENT_BINARY_DIR}/hidden.cpp)
target_link_libraries(shopping PRIVATE tine::shop)

if(OTHER_BOOST)
  add_executable(other_boost other_boost.cpp)
  target_link_libraries(other_boost PRIVATE Boost::headers tine::tine)
endif()

if(TARGET tine_runtime)
  add_executable(by_old_name EXCLUDE_FROM_ALL first.cpp)
  target_link_libraries(by_old_name PRIVATE tine_runtime)
endif()
