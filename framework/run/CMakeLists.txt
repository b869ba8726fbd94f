matchbench_layer(run Boost::headers TBB::tbb)
