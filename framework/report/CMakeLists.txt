find_package(nlohmann_json 3.10 REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
matchbench_layer(report nlohmann_json::nlohmann_json ${XXHASH_LIBRARY})
