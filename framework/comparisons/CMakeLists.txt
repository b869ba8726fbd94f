matchbench_layer(comparisons Boost::headers)
