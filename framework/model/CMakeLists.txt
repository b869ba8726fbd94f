matchbench_layer(model)
