if(NOT MATCHBENCH_OPTIONAL_PLUGINS)
  return()
endif()
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h
  HINTS ${ONNXRUNTIME_ROOT}/include PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime HINTS ${ONNXRUNTIME_ROOT}/lib)
if(NOT ONNXRUNTIME_HEADERS OR NOT ONNXRUNTIME_LIBRARY)
  message(WARNING "The onnx matcher is left out: it needs ONNX Runtime, which ONNXRUNTIME_ROOT may name")
  return()
endif()
include(../images.cmake)
matchbench_builtin(onnx onnx.cpp model.cpp preparation.cpp)
target_include_directories(plugin_onnx SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
target_link_libraries(plugin_onnx PRIVATE image_formats ${CMAKE_DL_LIBS})

# The runtime is opened in the worker alone, since it may need a newer libstdc++ than the host has. One that is
# not the system's is installed beside the plugin, with that libstdc++.
cmake_path(GET ONNXRUNTIME_LIBRARY PARENT_PATH folder)
if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  set_target_properties(plugin_onnx PROPERTIES BUILD_RPATH ${folder} INSTALL_RPATH $ORIGIN/onnxruntime)
  file(GLOB libraries ${folder}/libonnxruntime.so* ${folder}/libstdc++.so.6* ${folder}/libgcc_s.so.1)
  install(FILES ${libraries} DESTINATION ${MATCHBENCH_PLUGIN_DIR}/onnxruntime)
endif()
