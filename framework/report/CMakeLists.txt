matchbench_layer(report)
