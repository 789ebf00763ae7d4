# Builds <name>.cpp as a user would, and tests that it succeeds and prints what matches EXPECT.
function(tine_example name)
  cmake_parse_arguments(ARG "" "EXPECT" "USES;ARGUMENTS" ${ARGN})
  add_executable(example_${name} ${name}.cpp)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  # Optimising them would slow the build and speed up nothing.
  target_compile_options(example_${name} PRIVATE -O0 -Wall -Wextra -Wno-missing-field-initializers)
  target_link_libraries(example_${name} PRIVATE tine::tine ${ARG_USES})
  add_test(NAME example_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND sh -c [["$@" || echo "The example failed."]] sh $<TARGET_FILE:example_${name}> ${ARG_ARGUMENTS})
  set_tests_properties(example_${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${ARG_EXPECT}" FAIL_REGULAR_EXPRESSION "The example failed")
endfunction()
