# Include this file, then call
#
#   nativesource_add_library(NAME SOURCE...)
#
# It adds the target spark_datasource_NAME, a shared library. The target nativesource::sdk has the
# headers and their dependencies, for an author's unit tests.
include_guard(GLOBAL)

block()
  get_filename_component(headers "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
  add_library(nativesource::sdk INTERFACE IMPORTED GLOBAL)
  target_include_directories(nativesource::sdk INTERFACE "${headers}")
  target_compile_features(nativesource::sdk INTERFACE cxx_std_20)
  # Before version 2.34, glibc has its threads in a library of their own.
  target_link_options(nativesource::sdk INTERFACE -pthread)
  # Warnings in the SDK's own headers should show.
  set_target_properties(nativesource::sdk PROPERTIES SYSTEM OFF)
  include("${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake")
  target_link_libraries(nativesource::sdk INTERFACE nativesource::dependencies)
endblock()

function(nativesource_add_library name)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  string(TOLOWER "spark_datasource_${name}" target)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE nativesource::sdk)
  # Hidden visibility alone leaves the standard library's templates exported, some as GNU unique symbols,
  # which the loader shares among all libraries of a process.
  target_link_options(${target} PRIVATE "-Xlinker" "--version-script=${exports}" "LINKER:--no-undefined,--as-needed")
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    LINK_DEPENDS "${exports}"
    # A package carries libarrow beside the library.
    BUILD_RPATH "$ORIGIN"
    INSTALL_RPATH "$ORIGIN"
    INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()
