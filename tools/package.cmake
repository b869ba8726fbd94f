# What is installed beside the plugins and the SDK, and the Debian package of it all.
install(TARGETS matchbench DESTINATION bin)
install(TARGETS matchbench_library EXPORT sdk DESTINATION lib)
install(DIRECTORY framework/ DESTINATION include/matchbench/engine FILES_MATCHING PATTERN *.hpp PATTERN cli EXCLUDE)
install(DIRECTORY configs examples DESTINATION share/matchbench)
install(DIRECTORY docs DESTINATION share/doc/matchbench)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/matchbench OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/matchbench RENAME copyright)

set(schema ${PROJECT_BINARY_DIR}/experiment.schema.json)
install(CODE "
  unset(ENV{MATCHBENCH_PLUGIN_PATH})
  execute_process(COMMAND \"$<TARGET_FILE:matchbench>\" schema OUTPUT_FILE \"${schema}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${schema} DESTINATION share/matchbench)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The matchbench developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "evaluation of biometric matchers")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Exact error rates by cohort, with intervals, for recorded scores and plugged-in matchers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, slurm-client")
include(CPack)
