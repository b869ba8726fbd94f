include(../images.cmake)
matchbench_builtin(command command.cpp command_line.cpp)
target_link_libraries(plugin_command PRIVATE image_formats)
