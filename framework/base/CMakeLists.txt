find_package(spdlog REQUIRED)
matchbench_layer(base spdlog::spdlog)
