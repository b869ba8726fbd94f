cmake_minimum_required(VERSION 3.20)
project(hter LANGUAGES CXX)
find_package(matchbench REQUIRED)

add_library(hter MODULE hter.cpp)
target_link_libraries(hter PRIVATE matchbench::sdk)
set_target_properties(hter PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
