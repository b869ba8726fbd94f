matchbench_layer(store TBB::tbb)
