# Installs the ONNX Runtime in `folder` beside the plugin, with its libstdc++ and the licences of both.
cmake_path(GET folder PARENT_PATH runtime_root)
set(licence_folder ${MATCHBENCH_LICENCE_DIR}/onnxruntime)

# Microsoft's archives hold their licences. conda leaves a package's in its cache.
file(GLOB licences ${runtime_root}/LICENSE ${runtime_root}/ThirdPartyNotices.txt)
file(GLOB records ${runtime_root}/conda-meta/onnxruntime*.json)
foreach(record IN LISTS records)
  file(READ ${record} json)
  string(JSON extracted GET "${json}" extracted_package_dir)
  file(GLOB found ${extracted}/info/licenses/*)
  list(APPEND licences ${found})
endforeach()
# They are copied now, since that cache may be cleaned before the installation.
set(kept ${CMAKE_CURRENT_BINARY_DIR}/licences)
file(COPY ${licences} DESTINATION ${kept})
if(NOT EXISTS ${kept}/LICENSE)
  message(WARNING "${runtime_root} has no LICENSE, so its ONNX Runtime will not be installed. "
    "An installed onnx matcher will need the option `runtime`.")
  return()
endif()
install(DIRECTORY ${kept}/ DESTINATION ${licence_folder})

file(GLOB libraries ${folder}/${soname} ${folder}/libstdc++.so.6 ${folder}/libgcc_s.so.1)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} content)
  install(FILES ${content} DESTINATION ${MATCHBENCH_PLUGIN_DIR}/onnxruntime RENAME ${name})
endforeach()
if(EXISTS ${folder}/libstdc++.so.6)
  install(FILES /usr/share/common-licenses/GPL-3 ${runtime_root}/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION
    DESTINATION ${MATCHBENCH_LICENCE_DIR}/libstdc++-and-libgcc OPTIONAL)
endif()
