# The tests are written for Catch2 2. Under version 3, a header of that name stands in.
find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 3)
  add_library(test_main STATIC support/main.cpp)
  target_compile_options(test_main PRIVATE -O0)
  target_link_libraries(test_main PUBLIC Catch2::Catch2)
else()
  add_library(test_main INTERFACE)
  target_include_directories(test_main INTERFACE support/catch2_v3)
  target_link_libraries(test_main INTERFACE Catch2::Catch2WithMain)
endif()

add_custom_target(unit_tests)

# One Catch2 program for each framework folder that has tests, linked to that layer and those below.
foreach(layer IN LISTS MATCHBENCH_LAYERS)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE test_main matchbench_${layer})
    target_include_directories(${layer}_tests PRIVATE .)
    target_compile_options(${layer}_tests PRIVATE -O0)
    set_target_properties(${layer}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(unit_tests ${layer}_tests)
    add_test(NAME ${layer} COMMAND ${layer}_tests)
  endif()
endforeach()

# Test plugins and fuzz targets bring their own build files.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
