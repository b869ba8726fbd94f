matchbench_layer(pipeline TBB::tbb)
target_compile_definitions(matchbench_pipeline PRIVATE MATCHBENCH_VERSION="${PROJECT_VERSION}")
