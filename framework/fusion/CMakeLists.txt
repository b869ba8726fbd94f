matchbench_layer(fusion TBB::tbb)
