find_package(spdlog REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
matchbench_layer(base spdlog::spdlog TBB::tbb ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
