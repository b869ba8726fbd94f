# Readers whose libraries take long to load. The engine loads one when it meets such a file.
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)
add_library(container_zip MODULE zip.cpp workbook.cpp)
target_link_libraries(container_zip PRIVATE ${ZIP_LIBRARY} pugixml::pugixml)
add_library(container_matlab MODULE matlab.cpp)
target_link_libraries(container_matlab PRIVATE ${MATIO_LIBRARY})
foreach(name zip matlab)
  target_link_libraries(container_${name} PRIVATE matchbench_library fmt::fmt)
  set_target_properties(container_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN/../..
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MATCHBENCH_PLUGIN_DIR}/containers)
  install(TARGETS container_${name} DESTINATION ${MATCHBENCH_PLUGIN_DIR}/containers)
endforeach()
