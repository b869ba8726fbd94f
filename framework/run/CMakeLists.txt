matchbench_layer(run Boost::headers TBB::tbb)
target_compile_definitions(matchbench_run PRIVATE MATCHBENCH_VERSION="${PROJECT_VERSION}")
