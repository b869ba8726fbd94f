matchbench_layer(sampling Boost::headers TBB::tbb)
