# The C++ samples and the tests of the C++ SDK. scripts/build-cpp and scripts/test-cpp run this.
cmake_minimum_required(VERSION 3.25)
project(nativesource LANGUAGES CXX)

option(NATIVESOURCE_TESTS "Build the tests of the C++ SDK" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
add_compile_options(-Wall -Wextra)

include(include/nativesource/cmake/NativeSource.cmake)

nativesource_add_library(cpp_range samples/cpp_range/library.cc)
nativesource_add_library(cpp_jsonl sources/cpp_jsonl/library.cc)
# Make builds the targets on its command line one after another, and the parts of one in parallel.
add_custom_target(samples DEPENDS spark_datasource_cpp_range spark_datasource_cpp_jsonl)

if(NATIVESOURCE_TESTS)
  enable_testing()
  add_subdirectory(sdk-cpp)
endif()
