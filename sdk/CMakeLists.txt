add_library(matchbench_sdk INTERFACE)
add_library(matchbench::sdk ALIAS matchbench_sdk)
set_target_properties(matchbench_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(matchbench_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(matchbench_sdk INTERFACE cxx_std_20)

# find_package(matchbench) works with either the build tree or the installed one in CMAKE_PREFIX_PATH.
include(CMakePackageConfigHelpers)
set(package lib/cmake/matchbench)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/matchbench-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
export(TARGETS matchbench_sdk NAMESPACE matchbench:: FILE ${PROJECT_BINARY_DIR}/${package}/matchbench-config.cmake)

install(TARGETS matchbench_sdk EXPORT sdk)
install(EXPORT sdk NAMESPACE matchbench:: FILE matchbench-config.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/${package}/matchbench-config-version.cmake DESTINATION ${package})
install(DIRECTORY include/matchbench DESTINATION include)

add_subdirectory(python)
add_subdirectory(templates)
