matchbench_layer(estimation Boost::headers TBB::tbb)
