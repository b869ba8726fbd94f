matchbench_layer(cli)
