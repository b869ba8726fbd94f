find_library(XXHASH_LIBRARY xxhash REQUIRED)
matchbench_layer(store ${XXHASH_LIBRARY} TBB::tbb)
