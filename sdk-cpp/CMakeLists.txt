find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  # scripts/test-cpp unpacks the sources here.
  set(BUILD_GMOCK OFF CACHE BOOL "")
  add_subdirectory("${CMAKE_BINARY_DIR}/googletest/usr/src/googletest" googletest EXCLUDE_FROM_ALL SYSTEM)
endif()

# Arrow's and nlohmann's headers take most of the compile time, so the tests are one translation unit.
add_executable(sdk_tests
  tests/arrow_types_test.cc tests/batches_test.cc tests/extensions_test.cc tests/jsonl_growth_test.cc
  tests/jsonl_kill_test.cc tests/jsonl_store_test.cc tests/jsonl_test.cc tests/file_system_test.cc
  tests/libraries_test.cc tests/predicates_test.cc tests/pushdown_test.cc tests/reads_test.cc
  tests/writes_test.cc tests/exports.cc)
set_target_properties(sdk_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(sdk_tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(sdk_tests PRIVATE
  REPOSITORY="${PROJECT_SOURCE_DIR}" LIBRARIES="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
# Arrow does not export the type information of every class that the vptr check would look at.
target_compile_options(sdk_tests PRIVATE -O0 -Werror ${sanitizers} -fno-sanitize=vptr)
target_link_options(sdk_tests PRIVATE ${sanitizers})
target_link_libraries(sdk_tests PRIVATE nativesource::sdk GTest::gtest_main ${CMAKE_DL_LIBS})

add_test(NAME sdk COMMAND sdk_tests)
# AddressSanitizer cannot see into Arrow's own allocator.
set_tests_properties(sdk PROPERTIES ENVIRONMENT ARROW_DEFAULT_MEMORY_POOL=system)
add_test(NAME authoring COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tests/authoring.sh")
