find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
matchbench_layer(formats hwy::hwy pugixml::pugixml TBB::tbb ZLIB::ZLIB ${ZSTD_LIBRARY})
