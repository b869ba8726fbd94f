matchbench_builtin(python python.cpp)
target_link_libraries(plugin_python PRIVATE ${CMAKE_DL_LIBS})
# In a folder of its own, where Python cannot take a plugin such as onnx.so for a module.
configure_file(bridge.py ${PROJECT_BINARY_DIR}/${MATCHBENCH_PLUGIN_DIR}/python_matcher/bridge.py COPYONLY)
install(FILES bridge.py DESTINATION ${MATCHBENCH_PLUGIN_DIR}/python_matcher)
