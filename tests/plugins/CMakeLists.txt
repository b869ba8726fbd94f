# Plugins for the tests and the benchmark. Each has a folder to itself: build/tests/plugins/NAME.
foreach(name careless cheap faulty spin)
  add_library(test_plugin_${name} MODULE ${name}.cpp)
  target_link_libraries(test_plugin_${name} PRIVATE matchbench::sdk)
  set_target_properties(test_plugin_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endforeach()

# Like many submissions, the mock names its dependency without saying where it is.
add_library(frvt_mock_dependency SHARED frvt_mock_dependency.c)
add_library(frvt_11_mock_000 SHARED frvt_mock.cpp)
target_link_libraries(frvt_11_mock_000 PRIVATE frvt_mock_dependency)
set_target_properties(frvt_mock_dependency frvt_11_mock_000 PROPERTIES
  SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/frvt)

# The tests build the examples and templates as their users would. This holds them to our warnings too.
file(GLOB sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/examples/plugins/*/*.c* ${PROJECT_SOURCE_DIR}/sdk/templates/*/*.cpp)
add_library(plugin_examples OBJECT ${sources})
target_link_libraries(plugin_examples PRIVATE matchbench::sdk)
target_compile_options(plugin_examples PRIVATE -O0)
set_target_properties(plugin_examples PROPERTIES UNITY_BUILD OFF)
