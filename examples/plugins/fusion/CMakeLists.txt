cmake_minimum_required(VERSION 3.20)
project(rank_sum LANGUAGES CXX)
find_package(matchbench REQUIRED)

add_library(rank_sum MODULE rank_sum.cpp)
target_link_libraries(rank_sum PRIVATE matchbench::sdk)
set_target_properties(rank_sum PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
