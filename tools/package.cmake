# What is installed beside the plugins and the SDK, and the Debian package of it all.
install(TARGETS matchbench DESTINATION bin)
install(TARGETS matchbench_library EXPORT sdk DESTINATION lib)
install(DIRECTORY framework/ DESTINATION include/matchbench/engine FILES_MATCHING PATTERN *.hpp PATTERN cli EXCLUDE)
install(DIRECTORY configs examples DESTINATION share/matchbench PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/matchbench)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/matchbench OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/matchbench RENAME copyright)

# What others wrote and the build puts inside our files: static and header-only libraries, and the charts' typeface.
foreach(package fonts-liberation2 libboost-dev libcli11-dev libexif-dev libfmt-dev libhwy-dev libspdlog-dev
    libstb-dev libstdc++6 nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${MATCHBENCH_LICENCE_DIR} RENAME ${package} OPTIONAL)
endforeach()

# Installs what the program prints when it is given the further arguments.
function(matchbench_install_printed folder name)
  set(file ${PROJECT_BINARY_DIR}/${name})
  list(JOIN ARGN " " arguments)
  install(CODE "
    unset(ENV{MATCHBENCH_PLUGIN_PATH})
    execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} \"$<TARGET_FILE:matchbench>\" ${arguments}
      OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()
matchbench_install_printed(share/matchbench experiment.schema.json schema)
matchbench_install_printed(share/man/man1 matchbench.1 man-page)
matchbench_install_printed(share/bash-completion/completions matchbench.bash completion bash)
matchbench_install_printed(share/zsh/vendor-completions _matchbench completion zsh)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The matchbench developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "evaluation of biometric matchers")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Exact error rates by cohort, with intervals, for recorded scores and plugged-in matchers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
get_property(recommended GLOBAL PROPERTY matchbench_recommended)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-numpy ${recommended})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, slurm-client")
include(CPack)
