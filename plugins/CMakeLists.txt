# matchbench_builtin(NAME SOURCE...) makes NAME.so, target plugin_NAME. The host looks for a plugin
# in the library of its own name first, so a run loads only what it uses.
function(matchbench_builtin name)
  add_library(plugin_${name} MODULE ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE matchbench::sdk)
  set_target_properties(plugin_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} UNITY_BUILD OFF
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MATCHBENCH_PLUGIN_DIR})
  install(TARGETS plugin_${name} DESTINATION ${MATCHBENCH_PLUGIN_DIR})
  set_property(GLOBAL APPEND_STRING PROPERTY matchbench_shipped "${name}.so\n")
endfunction()

# A plugin is one source file, or a folder with its own CMakeLists.txt.
file(GLOB files CONFIGURE_DEPENDS */*.cpp)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  matchbench_builtin(${name} ${file})
  if(file MATCHES "/fusion/[^/]*$")
    # Fusion rules touch every score, and -O2 leaves their loops scalar.
    target_compile_options(plugin_${name} PRIVATE -O3 -fno-trapping-math)
  endif()
endforeach()
file(GLOB folders CONFIGURE_DEPENDS */*/CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# The host treats any other library that is dropped into its folder as a vendor's.
get_property(shipped GLOBAL PROPERTY matchbench_shipped)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${MATCHBENCH_PLUGIN_DIR}/shipped.txt CONTENT "${shipped}")
install(FILES ${PROJECT_BINARY_DIR}/${MATCHBENCH_PLUGIN_DIR}/shipped.txt DESTINATION ${MATCHBENCH_PLUGIN_DIR})
