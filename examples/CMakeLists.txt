# Builds <name>.cpp as a user would, and tests that it succeeds and prints what matches EXPECT.
# THROUGH is a command that runs it.
function(tine_example name)
  cmake_parse_arguments(ARG "" "EXPECT" "USES;ARGUMENTS;THROUGH" ${ARGN})
  add_executable(example_${name} ${name}.cpp)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  # Optimising them would slow the build and speed up nothing.
  target_compile_options(example_${name} PRIVATE -O0 -Wall -Wextra -Wno-missing-field-initializers)
  target_link_libraries(example_${name} PRIVATE tine::tine ${ARG_USES})
  add_test(NAME example_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND sh -c [["$@" || echo "The example failed."]] sh
      ${ARG_THROUGH} $<TARGET_FILE:example_${name}> ${ARG_ARGUMENTS})
  set_tests_properties(example_${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${ARG_EXPECT}" FAIL_REGULAR_EXPRESSION "The example failed")
endfunction()

tine_example(first EXPECT [[Oslo: {"celsius":4}]])
tine_example(documents EXPECT [[mill": {"notice_days":30}.*{"lease":"mill"}.*steps: exact]])
tine_example(job EXPECT "Cairo: .*19.*3 of 3 rows")
tine_example(streaming EXPECT "calls check.*west: .healthy.*turn: cancelled")
if(TINE_SHOP)
  tine_example(shopping USES tine::shop EXPECT "169.00 at walmart.*Not found: Aurel AH-900"
    ARGUMENTS examples/catalog/amazon.csv examples/catalog/walmart.csv)
endif()

# It needs an HTTP client and a server, which Tine itself does not.
find_package(CURL QUIET)
find_program(TINE_PYTHON3 python3)
if(TINE_SHOP AND CURL_FOUND AND TINE_PYTHON3)
  tine_example(live_shop USES tine::shop CURL::libcurl
    THROUGH ${TINE_PYTHON3} examples/live_shop_server.py
    ARGUMENTS "Compare prices for the Aurel AH-500 headphones" "How much is shipping for the first one?"
    EXPECT "159.00 at nimbo, .179.99 at amazon .you save .20.99.*165.50 at nimbo")
elseif(TINE_SHOP)
  message(STATUS "The example live_shop is left out: it needs libcurl4-openssl-dev and python3")
endif()
