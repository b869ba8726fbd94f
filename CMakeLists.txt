cmake_minimum_required(VERSION 3.25)
project(matchbench VERSION 0.2.0 LANGUAGES C CXX)

option(MATCHBENCH_TESTS "Build the tests and the examples" OFF)
option(MATCHBENCH_OPTIONAL_PLUGINS "Build the image matchers whose libraries are present" OFF)
option(MATCHBENCH_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Contracting a*b+c at the compiler's whim would make figures depend on the processor.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
# Boost.Math would otherwise work in long double, several times slower for no digit that is shown.
add_compile_definitions(BOOST_MATH_PROMOTE_DOUBLE_POLICY=false)
# In a unity build, GCC mistakes every source for a header.
if(CMAKE_UNITY_BUILD)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
if(MATCHBENCH_WERROR)
  add_compile_options(-Werror)
endif()

# Vector code is compiled for AVX-512, AVX2, NEON and the baseline. `HWY_AVX3-1` is every later kind of AVX-512.
# The kernels hold arrays of vectors, which SVE cannot size.
set(MATCHBENCH_HIGHWAY_TARGETS
  "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# The build tree has the installed layout, so the program finds its plugins the same way in both.
set(MATCHBENCH_PLUGIN_DIR lib/matchbench)
set(MATCHBENCH_LICENCE_DIR share/doc/matchbench/licences)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(sdk)
add_subdirectory(plugins)
add_subdirectory(framework)
include(tools/package.cmake)
if(MATCHBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
