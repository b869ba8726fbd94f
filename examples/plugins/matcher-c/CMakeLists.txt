cmake_minimum_required(VERSION 3.20)
project(hamming LANGUAGES C)
find_package(matchbench REQUIRED)

add_library(hamming MODULE hamming.c)
target_link_libraries(hamming PRIVATE matchbench::sdk)
set_target_properties(hamming PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
