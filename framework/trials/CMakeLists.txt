matchbench_layer(trials TBB::tbb)
