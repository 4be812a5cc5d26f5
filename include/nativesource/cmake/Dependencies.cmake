# Defines nativesource::dependencies: Arrow C++ and nlohmann/json. Each comes from the system if CMake
# finds it, else from what scripts/build-cpp fetched, else from the packages of python3.
get_filename_component(sdk "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(nativesource::dependencies INTERFACE IMPORTED GLOBAL)

function(nativesource_find_wheel result package)
  set(script "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])")
  foreach(python IN ITEMS "${sdk}/build/cpp/venv/bin/python" python3)
    execute_process(COMMAND "${python}" -c "${script}"
      RESULT_VARIABLE status OUTPUT_VARIABLE directory OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(status EQUAL 0)
      set(${result} "${directory}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR
    "NativeSource needs Arrow C++ 18 or later and nlohmann/json 3.11 or later, and found neither a system "
    "package nor the Python package '${package}'. Install them, or run one of:\n"
    "  python3 -m pip install pyarrow nlohmann-json\n"
    "  ${sdk}/scripts/build-cpp\n")
endfunction()

find_package(Arrow CONFIG QUIET GLOBAL)
if(TARGET Arrow::arrow_shared AND Arrow_VERSION VERSION_GREATER_EQUAL 18)
  target_link_libraries(nativesource::dependencies INTERFACE Arrow::arrow_shared)
else()
  nativesource_find_wheel(pyarrow pyarrow)
  # The wheel has only the versioned name.
  file(GLOB libarrow "${pyarrow}/libarrow.so.*")
  list(GET libarrow 0 libarrow)
  target_include_directories(nativesource::dependencies INTERFACE "${pyarrow}/include")
  target_link_libraries(nativesource::dependencies INTERFACE "${libarrow}")
endif()

find_package(nlohmann_json 3.11 CONFIG QUIET GLOBAL)
if(nlohmann_json_FOUND)
  target_link_libraries(nativesource::dependencies INTERFACE nlohmann_json::nlohmann_json)
else()
  nativesource_find_wheel(json nlohmann_json)
  target_include_directories(nativesource::dependencies INTERFACE "${json}/include")
endif()
