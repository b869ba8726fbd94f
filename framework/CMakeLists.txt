find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)  # Keeps fmt::format in fmt/core.h.
endif()
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

# matchbench_layer(NAME [LIBRARY...]) builds the calling folder on top of the layer before it.
function(matchbench_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/modules/")
  add_library(matchbench_${name} STATIC ${sources})
  set_target_properties(matchbench_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(matchbench_${name} PRIVATE -fno-semantic-interposition)
  get_property(below GLOBAL PROPERTY matchbench_top_layer)
  target_include_directories(matchbench_${name} PUBLIC ${PROJECT_SOURCE_DIR}/framework)
  target_link_libraries(matchbench_${name} PUBLIC ${below} matchbench::sdk fmt::fmt PRIVATE ${ARGN})
  set_property(GLOBAL PROPERTY matchbench_top_layer matchbench_${name})
  set_property(GLOBAL APPEND PROPERTY matchbench_objects $<TARGET_OBJECTS:matchbench_${name}>)
  # Highway compiles a *_kernels.cpp once for each instruction set by including it again.
  list(FILTER sources INCLUDE REGEX "_kernels\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O3
    COMPILE_DEFINITIONS "${MATCHBENCH_HIGHWAY_TARGETS}")
endfunction()

# From the bottom up: a folder includes only those before it.
file(STRINGS layers.txt layers)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS layers.txt)
set(MATCHBENCH_LAYERS ${layers} PARENT_SCOPE)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
