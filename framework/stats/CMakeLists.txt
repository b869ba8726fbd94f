matchbench_layer(stats Boost::headers hwy::hwy hwy::hwy_contrib)
