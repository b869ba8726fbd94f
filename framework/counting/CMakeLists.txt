matchbench_layer(counting TBB::tbb)
