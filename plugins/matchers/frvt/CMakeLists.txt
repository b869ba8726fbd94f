include(../images.cmake)
matchbench_builtin(frvt frvt.cpp)
target_link_libraries(plugin_frvt PRIVATE image_formats ${CMAKE_DL_LIBS})
