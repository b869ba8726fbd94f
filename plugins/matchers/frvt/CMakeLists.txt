matchbench_builtin(frvt frvt.cpp)
target_link_libraries(plugin_frvt PRIVATE stb exif ${CMAKE_DL_LIBS})
