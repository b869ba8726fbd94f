matchbench_layer(engine TBB::tbb)
target_compile_definitions(matchbench_engine PRIVATE MATCHBENCH_VERSION="${PROJECT_VERSION}")

# This layer and all below it are the shared library, of which the command line is a client.
get_property(objects GLOBAL PROPERTY matchbench_objects)
add_library(matchbench_library SHARED ${objects})
target_link_libraries(matchbench_library PRIVATE matchbench_engine PUBLIC matchbench::sdk)
target_include_directories(matchbench_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/framework> $<INSTALL_INTERFACE:include/matchbench/engine>)
# Binding its own symbols at link time keeps them out of the start of every run.
target_link_options(matchbench_library PRIVATE LINKER:-Bsymbolic,--as-needed)
set_target_properties(matchbench_library PROPERTIES
  OUTPUT_NAME matchbench EXPORT_NAME engine LINKER_LANGUAGE CXX
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set_property(GLOBAL PROPERTY matchbench_top_layer matchbench_library)
