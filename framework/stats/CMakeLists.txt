matchbench_layer(stats Boost::headers hwy::hwy)
