add_library(test_plugin_gated MODULE gated.cpp)
target_link_libraries(test_plugin_gated PRIVATE matchbench::sdk)
set_target_properties(test_plugin_gated PROPERTIES PREFIX "" OUTPUT_NAME gated UNITY_BUILD OFF)
