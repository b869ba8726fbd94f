matchbench_layer(protocol TBB::tbb)
