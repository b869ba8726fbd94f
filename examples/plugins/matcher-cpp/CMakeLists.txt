cmake_minimum_required(VERSION 3.20)
project(correlation LANGUAGES CXX)
find_package(matchbench REQUIRED)

add_library(correlation MODULE correlation.cpp)
target_link_libraries(correlation PRIVATE matchbench::sdk)
set_target_properties(correlation PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
