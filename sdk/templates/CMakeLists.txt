# What `matchbench new-plugin` copies. The program looks for it in ../share from its own folder.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*)
list(FILTER files INCLUDE REGEX /)
foreach(file IN LISTS files)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/matchbench/templates/${file} COPYONLY)
endforeach()
install(DIRECTORY common matcher fusion metric design python DESTINATION share/matchbench/templates)
