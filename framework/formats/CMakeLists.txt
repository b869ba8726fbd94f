matchbench_layer(formats)
