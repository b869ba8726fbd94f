# Cairo and Pango take long to load. The engine loads this when it draws a report.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo-pdf cairo-ft pangocairo)
add_library(charts_pdf MODULE pdf.cpp)
target_link_libraries(charts_pdf PRIVATE matchbench_library PkgConfig::CAIRO)
target_link_options(charts_pdf PRIVATE LINKER:--as-needed)
set_target_properties(charts_pdf PROPERTIES PREFIX "" OUTPUT_NAME pdf INSTALL_RPATH $ORIGIN/../..
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MATCHBENCH_PLUGIN_DIR}/charts)
install(TARGETS charts_pdf DESTINATION ${MATCHBENCH_PLUGIN_DIR}/charts)
