# The Python package: in build/python, and installed. It finds the engine by a relative path.
set(MATCHBENCH_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package goes, from the prefix")

file(GLOB sources CONFIGURE_DEPENDS matchbench/*.py matchbench/*.pyi matchbench/py.typed)
set(package ${PROJECT_BINARY_DIR}/python/matchbench)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  add_custom_command(OUTPUT ${package}/${name} DEPENDS ${source} COMMAND ${CMAKE_COMMAND} -E copy ${source} ${package})
  list(APPEND copies ${package}/${name})
endforeach()
# It lends a matcher object through the same bridge as the `python` plugin runs.
set(bridge ${PROJECT_SOURCE_DIR}/plugins/matchers/python/bridge.py)
add_custom_command(OUTPUT ${package}/_bridge.py DEPENDS ${bridge}
  COMMAND ${CMAKE_COMMAND} -E copy ${bridge} ${package}/_bridge.py)
list(APPEND copies ${package}/_bridge.py)
add_custom_target(python_package ALL DEPENDS ${copies})

set(prefix_from_package ../..)
configure_file(matchbench/_location.py.in ${package}/_location.py @ONLY)

cmake_path(SET installed NORMALIZE /package/prefix/${MATCHBENCH_PYTHON_DIR}/matchbench)
file(RELATIVE_PATH prefix_from_package ${installed} /package/prefix)
configure_file(matchbench/_location.py.in _location.py @ONLY)
install(FILES ${copies} ${CMAKE_CURRENT_BINARY_DIR}/_location.py DESTINATION ${MATCHBENCH_PYTHON_DIR}/matchbench)
