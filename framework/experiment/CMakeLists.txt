find_package(yaml-cpp 0.7 REQUIRED)
find_package(nlohmann_json REQUIRED)
matchbench_layer(experiment yaml-cpp nlohmann_json::nlohmann_json)
