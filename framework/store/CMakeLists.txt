matchbench_layer(store)
