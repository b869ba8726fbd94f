find_package(CLI11 2.1 REQUIRED)
matchbench_layer(cli TBB::tbb)

add_executable(matchbench main.cpp)
target_link_libraries(matchbench PRIVATE matchbench_cli CLI11::CLI11 hwy::hwy)
add_dependencies(matchbench matchbench-worker)
set_target_properties(matchbench PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
target_compile_definitions(matchbench PRIVATE MATCHBENCH_VERSION="${PROJECT_VERSION}")
# CLI11 runs once and takes long to optimise.
target_compile_options(matchbench PRIVATE -O1)
