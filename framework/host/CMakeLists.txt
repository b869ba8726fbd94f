matchbench_layer(host)
