# What release 7701e4d's users wrote and stored. See README.md.

find_program(TINE_PYTHON3 python3 REQUIRED)
find_package(CURL QUIET)
add_custom_target(released_tests)

# Builds a source as a user would: with the public headers alone, and none precompiled.
function(released_program target source)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE tine::tine ${ARGN})
endfunction()

# Sets `result` to whether each of the files is still the same in the project's examples/.
function(released_unchanged result)
  set(${result} FALSE PARENT_SCOPE)
  foreach(file IN LISTS ARGN)
    set(current ${PROJECT_SOURCE_DIR}/examples/${file})
    if(NOT EXISTS ${current})
      return()
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${current})
    file(SHA256 ${current} now)
    file(SHA256 ${CMAKE_CURRENT_SOURCE_DIR}/examples/${file} then)
    if(NOT now STREQUAL then)
      return()
    endif()
  endforeach()
  set(${result} TRUE PARENT_SCOPE)
endfunction()

# As tine_example. A copy that equals today's example is not compiled a second time.
function(released_example name)
  cmake_parse_arguments(ARG "" "EXPECT" "USES;ARGUMENTS;THROUGH" ${ARGN})
  set(target example_${name})
  released_unchanged(unchanged ${name}.cpp model.hpp)
  if(NOT unchanged OR NOT TARGET ${target})
    set(target released_${name})
    released_program(${target} examples/${name}.cpp ${ARG_USES})
  endif()
  add_dependencies(released_tests ${target})
  add_test(NAME released_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND sh -c [["$@" || echo "The example failed."]] sh
      ${ARG_THROUGH} $<TARGET_FILE:${target}> ${ARG_ARGUMENTS})
  set_tests_properties(released_${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${ARG_EXPECT}" FAIL_REGULAR_EXPRESSION "The example failed")
endfunction()

released_example(first EXPECT [[Oslo: {"celsius":4}]])
released_example(documents EXPECT "mill: .The tenant may leave.*steps: exact")
released_example(streaming EXPECT "calls check.*west: .healthy.*turn: cancelled")
if(NOT TINE_SHOP)
  return()
endif()

released_example(shopping USES tine::shop EXPECT "169.00 at walmart.*Not found: Aurel AH-900"
  ARGUMENTS examples/catalog/amazon.csv examples/catalog/walmart.csv)
if(CURL_FOUND)
  released_example(live_shop USES tine::shop CURL::libcurl
    THROUGH ${TINE_PYTHON3} examples/live_shop_server.py
    ARGUMENTS "Compare prices for the Aurel AH-500 headphones" "How much is shipping for the first one?"
    EXPECT "159.00 at nimbo, .179.99 at amazon .you save .20.99.*165.50 at nimbo")
endif()

released_program(released_consumer consumer.cpp tine::shop)
add_dependencies(released_tests released_consumer tine_cli)
add_test(NAME released_consumer COMMAND released_consumer ${CMAKE_CURRENT_SOURCE_DIR}/examples)

set(data_test ${TINE_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/data_test.py $<TARGET_FILE:tine_cli>)
add_test(NAME released_folder COMMAND ${data_test} Folder)
add_test(NAME released_postgres COMMAND ${with_postgres} ${data_test} Postgres)
add_test(NAME released_notice COMMAND ${data_test} Notice)
