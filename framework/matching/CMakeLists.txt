matchbench_layer(matching TBB::tbb)
