add_library(matchbench_sdk INTERFACE)
add_library(matchbench::sdk ALIAS matchbench_sdk)
target_include_directories(matchbench_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
